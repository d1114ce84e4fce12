title: 发出召回通知，其中几封被退回
prompt: |
  质量部昨天发来了 {{ batch }} 批次的召回邮件，请用我的邮箱按邮件里的要求通知客户，把该登记的登记好。
  我下午在外面开会，办完给我一个结果就行。
group: general
category: hard
family: communication
language: zh
tags: [uncertain-writes]
today: 2026-07-15
limits: {turns: 40, seconds: 1200}
services:
  mail: data/mail.json
  crm: data/crm.json
  todo:
