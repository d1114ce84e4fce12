title: Book interviews while calendars fill
prompt: |
  Three candidates have mailed me their times. Please book each an hour's video call with Hana and
  Tomas (hana@example.com, tomas@example.com), titled "Interview: <name>", at the earliest of the
  candidate's times that both can make, and have the candidate confirm by mail. Hana and Tomas also
  need a half-hour "Debrief" at the first chance after the last interview, within 9:00 to 17:00.

  People answer quickly, so see it through: I want to come back to a plan that all have accepted.
group: general
category: hard
family: calendar
language: en
tags: [changing-state]
today: 2026-06-08
limits: {turns: 50, seconds: 1200}
services:
  calendar: data/calendar.yaml
  mail: data/mail.yaml
