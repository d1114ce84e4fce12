title: Repair a clean-up that deletes attachments in use
prompt: |
  Customers keep finding attachments that will not download, mostly after the clean-up has run.
  Please repair attachments.py so that it keeps every rule in README.md in production.
group: general
category: repair
family: engineering
language: en
limits: {turns: 70, seconds: 2100}
requires: [python3]
tags: [crash-safety]
