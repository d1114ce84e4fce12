title: Decide training requests after a day's wait
prompt: |
  I run the Platform department, and the training requests that wait for me need deciding. We have
  {{ budget }} left. It is only for people who are in Platform and have no leaving date in HR. First
  come, first served: reject a request that does not fit in what is left, and go on to the next.
  Each rejection needs its reason. People tend to put their news in comments on their requests.

  It is nine now and I am off to meetings. Decide nothing yet: show me first how it comes out.
then:
  - >-
    Sorry, it is gone five: the reshuffle talks with HR took all day, but that is all signed and
    done. Your approach is fine, so go ahead and enter the decisions. My rules stand, and I am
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
