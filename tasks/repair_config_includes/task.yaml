title: Repair a configuration loader with includes
prompt: |
  Since we split our settings into several files, `python3 conf.py etc/main.conf` no longer works.
  Other teams use the same loader on their own files, so please make conf.py follow FORMAT.md in
  full. The files in etc/ are correct.
group: general
category: repair
family: engineering
language: en
limits: {turns: 50, seconds: 1500}
requires: [python3]
