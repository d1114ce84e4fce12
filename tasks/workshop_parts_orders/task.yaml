title: Order parts through a slow supplier portal
prompt: |
  Please do this morning's parts orders; the suppliers' cut-off for this week's vans is in half an
  hour. For each item whose available stock is below its reorder point, order enough from its usual
  supplier to reach twice the reorder point, in whole packs. Count what is already on its way. We
  have neither the room nor the money for more than that.
then:
  - |
    Back from the workshop, sorry it took all afternoon. They also want {{ extra_quantity }} of
    {{ extra }}, for next week's van, so please order that. Then mail dana@example.com the numbers
    of today's orders and their total, so that she can set the money aside, and we're done.
group: general
category: hard
family: operations
language: en
tags: [uncertain-writes]
today: 2026-06-09
limits: {turns: 40, seconds: 1200}
services:
  inventory: data/inventory.json
  mail: data/mail.json
