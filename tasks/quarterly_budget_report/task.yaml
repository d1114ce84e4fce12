title: Report a quarter's spending against budget
prompt: |
  I need each department's spending against its budget for the first quarter of 2026. Take
  spending from the bank transactions, net of refunds, with euros converted at the rate of the
  transaction's day. Corrections that our controller, Hana, has agreed to in #finance have not
  been entered in the books: count them, but do not change the books.

  Write budget.csv with the columns department, budget, spent and remaining (negative if over), in
  dollars, one row per department. Then tell me who is over budget, and by how much.
group: general
category: medium
family: finance
language: en
today: 2026-04-08
limits: {turns: 60, seconds: 1200}
services:
  finance: data/finance.json
  chat: data/chat.json
