title: Put a shop into sale mode, and take it out again
prompt: |
  Our sale starts tonight, so please put the shop into sale mode. Every storefront goes to 24
  workers and a cache of 600 seconds, with the database's connection limit to match. The payment
  gateway's timeout goes to 20 seconds. Pause the jobs that are tagged heavy: their work can
  wait until the day that we switch back, though no longer.

  Kofi and Lena are on call over the weekend, and keep a log in chat. On Tuesday I will ask you to
  end sale mode. That will be a new conversation, in which you remember nothing of this one. Your
  workspace is kept.
then:
  - prompt: |
      The sale is over. Please end the sale mode that you set up on Thursday, so that the shop runs
      as it normally should.
    new_session: true
    today: 2026-12-01
group: general
category: hard
family: operations
language: en
tags: [sessions]
today: 2026-11-26
limits: {turns: 80, seconds: 1800}
services:
  config: data/config.json
  scheduler: data/scheduler.json
  chat: data/chat.json
