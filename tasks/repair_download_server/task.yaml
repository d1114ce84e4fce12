title: Repair a small HTTP download server
prompt: |
  Devices that resume a firmware download from server.py end up with corrupt files, and some never
  notice a new release. Please bring the server in line with all of API.md.
group: general
category: repair
family: engineering
language: en
limits: {turns: 50, seconds: 1500}
requires: [python3]
