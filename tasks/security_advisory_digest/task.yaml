title: Publish the security advisories that affect us
prompt: |
  Go through last week's security news in the feed reader (2 to 8 November) and work out which
  advisories affect the software in installed.csv. The feeds can be out of date: what counts is the
  vendor's advisory as it stands today.

  Publish one digest that cites an article for each advisory that affects us, and no others, and
  says what to upgrade. Also write upgrades.json, which maps each affected component to the lowest
  version that fixes all its advisories, as in {"somelib": "1.2.3"}.
group: general
category: medium
family: security
language: en
today: 2026-11-09
limits: {turns: 70, seconds: 1200}
services:
  rss: data/rss.json
  web: data/web.json
