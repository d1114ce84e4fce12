title: Repair a Makefile that builds stale output
prompt: |
  We published a stale handbook again, and last month one with half a chapter missing, although
  `make` reported success. Please fix the build so that it keeps all the promises in README.md.
group: general
category: repair
family: engineering
language: en
limits: {turns: 50, seconds: 1500}
requires: [make, awk, sed, find, cmp]
