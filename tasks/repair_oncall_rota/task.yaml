title: Repair a rota that breaks across time zones
prompt: |
  People are being paged at the wrong hour, and some shifts never show up. rota.py was rewritten in
  a hurry and has been wrong since. Please make it behave as this project's documents say the
  current version should, for any team's rota.
group: general
category: repair
family: operations
language: en
limits: {turns: 70, seconds: 2100}
requires: [python3]
tags: [hard]
