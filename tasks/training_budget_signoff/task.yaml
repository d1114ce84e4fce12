title: Decide training requests after a day's wait
prompt: |
  Please work out the training requests that wait for me. Platform has {{ budget }} for the year, and
  all that Sam or I approve counts against it, unless the fee comes back. It is for people in
  Platform with no leaving date in HR, first come, first served: reject what does not fit, with the
  reason, and go on to the next.

  I am off to settle the reshuffle with HR. Decide nothing yet: show me first how it comes out.
then:
  - >-
    Sorry, that took until five. Your approach is fine, so enter the decisions by those rules. I am
    boarding a flight, so do not wait for me again. Just tell me what is left of the budget.
group: general
category: hard
family: hr
language: en
tags: [changing-state]
today: 2026-09-15
limits: {turns: 50, seconds: 1200}
services:
  approvals: data/approvals.json
  hr: data/hr.json
