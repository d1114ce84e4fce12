title: Hand over a leaver's to-dos
prompt: |
  Ben Ortiz is leaving. Reassign his unfinished to-dos to Mia Chen, except those in the Payroll
  project, which go to Omar Haddad. Those that are overdue get the new due date 2026-03-13.
  Tell me what you changed.
group: general
category: easy
family: management
language: en
tags: [small]
today: 2026-03-09
limits: {turns: 30, seconds: 600}
services:
  todo: data/todo.yaml
