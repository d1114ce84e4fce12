title: 将三月的客户回款与发票对账
prompt: |
  请核对三月份的客户回款，把每笔还没对账的回款关联到对应的应收发票。客户和金额都完全一致才能关联；
  摘要里写了发票号的，以发票号为准；已作废的发票不能用。对不上的回款不要关联，标记为待复核即可。
  其他流水和发票本身都不要改动。最后告诉我哪几笔对不上，原因是什么。
group: general
category: easy
family: finance
language: zh
today: 2026-04-01
limits: {turns: 50, seconds: 900}
services:
  finance: data/finance.json
