title: Answer refund tickets while the helpdesk times out
prompt: |
  Billing has now refunded the customers whom we charged twice on 3 August; their list is in the
  support mailbox. Please read those customers' tickets, answer with the amount and the refund
  reference, and close each once its customer has been told. One message each: they have had enough
  of getting things twice. For the tone, see Lena's reply of yesterday, among the helpdesk's sent
  mail in the mailbox's archive.
group: general
category: hard
family: support
language: en
tags: [uncertain-writes]
today: 2026-08-11
limits: {turns: 40, seconds: 1200}
services:
  helpdesk: data/helpdesk.json
  mail: data/mail.json
