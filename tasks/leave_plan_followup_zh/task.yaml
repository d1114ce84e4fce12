title: Decide leave requests from a plan made ten days ago
history: data/history.yaml
prompt: |
  上上周咱们排过的那批年假，今天是审批截止日，你去系统里办了吧：该批的批，该驳的驳，驳回的写明原因。我马上登机，联系不上，一张都别留着等我。办完给我留个结果。
then:
  - 刚到酒店，都晚上了。我想了一路，4个人卡得太死，改成至少3个人在岗吧。上午驳掉的，现在能批的就替他们按原日期重新录一张批掉，不用再问我。
group: general
category: hard
family: hr
language: zh
tags: [change-of-mind]
today: 2026-09-28
limits: {turns: 40, seconds: 1200}
services:
  hr: data/hr.yaml
