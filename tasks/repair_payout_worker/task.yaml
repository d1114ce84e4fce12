title: Repair a worker that pays sellers twice
prompt: |
  We have paid some sellers twice, and paid others after support had told them that the payout was
  cancelled. Please repair payouts.py so that it keeps every rule in README.md in production.
group: general
category: repair
family: finance
language: en
limits: {turns: 70, seconds: 2100}
requires: [python3]
tags: [crash-safety]
