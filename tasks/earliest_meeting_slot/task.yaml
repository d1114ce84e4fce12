title: Book the earliest slot that suits four people and a room
prompt: |
  Book a one-hour "Launch review" for me with ava@example.com, luis@example.com and
  mei@example.com, as early as possible on Tuesday or Wednesday this week. We all have to be
  free, and we need a room with video. We work from 9:00 to 17:00, and lunch (12:00 to 13:00) is
  off limits. Leave existing meetings as they are. Tell me when and where it is.
group: general
category: easy
family: office
language: en
today: 2026-09-14
limits: {turns: 30, seconds: 600}
services:
  calendar: data/calendar.json
