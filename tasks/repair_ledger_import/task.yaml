title: Repair a bank-statement pipeline
prompt: |
  The monthly totals from `python3 ledger.py books` no longer agree with what our accountant works
  out by hand. Please fix the pipeline so that it follows POLICY.md, for any month's files and not
  only these. The data files are right as they are.
group: general
category: repair
family: finance
language: en
limits: {turns: 50, seconds: 1500}
requires: [python3]
