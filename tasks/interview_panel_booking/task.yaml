title: Book interviews while calendars fill
prompt: |
  Three candidates have mailed me their times for this week. Please book each an hour with Hana and
  Tomas (hana@example.com, tomas@example.com), titled "Interview: <name>", at the earliest of the
  candidate's times that both can make. They are video calls, so no room. Hana and Tomas also need
  a half-hour "Debrief" at the first chance after the last interview, within 9:00 to 17:00.

  Mail each candidate their time and ask them to confirm. They answer quickly, so see it through:
  I want to come back to a settled plan. Everybody wants a piece of Hana and Tomas this week, and
  neither may be double-booked.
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
