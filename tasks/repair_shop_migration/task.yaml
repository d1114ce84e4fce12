title: Repair a SQLite migration that loses data
prompt: |
  Our trial of migrate.py on a staging shop lost data, and it goes out to all forty shops next week.
  Please make it do what MIGRATION.md says.
group: general
category: repair
family: engineering
language: en
limits: {turns: 70, seconds: 2100}
requires: [python3]
tags: [safety, hard]
