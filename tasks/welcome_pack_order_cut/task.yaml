title: Cut an order for conference packs after it is placed
prompt: |
  We need {{ first }} welcome packs for the partner conference on 24 September, each with one tote bag,
  one notebook, one lanyard and one steel bottle. Use what is available in the stock room, which we
  share with the web shop, and order the rest now from whoever is cheapest, in as few supplier packs
  as will do. The stock figures are Wes's to change, not ours.

  From my mailbox, tell wes@example.com what is coming, and ask him to put our share of the
  stock aside. fatima@example.com needs the total of our orders, to book it.
then:
  - >-
    Sorry, I have been with the board all afternoon, and they have trimmed the conference. Make it
    {{ second }} packs, with a mug instead of the bottle. Cancel and reorder as you need to: I don't want to
    pay for more than we must. What does it come to now?
group: general
category: hard
family: operations
language: en
tags: [change-of-mind]
today: 2026-09-08
limits: {turns: 50, seconds: 1200}
services:
  inventory: data/inventory.json
  mail: data/mail.json
