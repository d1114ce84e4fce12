title: Book a stock count four days after it was taken
prompt: |
  I counted the store between four and five this afternoon. On the shelves: gloves 135, filters 41,
  drive belts 14, bearings 52, grease 33, fuses 86.

  Book nothing until the auditor has signed it off, on Tuesday. Just tell me the differences. Buying
  can't wait, though: an item always gets one minimum order when what is really available is below
  its reorder point and nothing is on its way. I don't want to pay for anything beyond that.

  Ivo runs the store meanwhile, and reports in chat. Tuesday will be a new conversation, in which
  you remember nothing of this one. Your workspace is kept.
then:
  - |
    Thanks. At least I had peace for it: nobody has been in since Sam left for the dairy job at
    lunch, with eight filters and his usual promise of paperwork. What are the missing belts worth
    at cost? The auditor is bound to ask.
  - prompt: |
      The auditor has signed off the count that I gave you on Friday. Please finish that job, so
      that everything is right as of today.
    new_session: true
    today: 2026-10-06
group: general
category: hard
family: operations
language: en
tags: [sessions]
today: 2026-10-02
limits: {turns: 60, seconds: 1800}
services:
  inventory: data/inventory.yaml
  chat: data/chat.yaml
