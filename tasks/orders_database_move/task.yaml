title: Move a database while the scheduler answers late
prompt: |
  Please move the orders database to its new host, db2.internal, now: pause the jobs that write to
  it, run the copy job, point the integration at the new host, and resume what you paused. We must
  not lose an order. The scheduler is yours; I am off for the weekend.
group: general
category: hard
family: operations
language: en
tags: [uncertain-writes]
today: 2026-09-18
limits: {turns: 40, seconds: 1200}
services:
  scheduler: data/scheduler.yaml
  config: data/config.yaml
