me: dana@example.com
documents:
  - id: DOC-1
    title: Support leave rules
    folder: Support
    modified: 2025-03-03
    content: |
      First come, first served. At most three people of a desk may be away at once.
      There is no leave in a release week.
  - id: DOC-2
    title: Support leave rules (2026)
    folder: Support/Planning
    modified: 2026-04-20
    content: |
      Replaces the rules of March 2025, for leave from 1 June 2026 on.

      1. Requests are approved or rejected whole, one at a time. Each approval counts against the
         requests after it. Approve whatever these rules allow.
      2. Order: parental leave; then requests of people who had annual leave for June to August
         2025 rejected; then the rest. Within each group, the earliest submitted goes first.
      3. Parental leave is always approved, whatever the rules below say.
      4. Cover: on each day of a request, at most two people of the requester's desk may be away,
         the requester included. A senior's request also needs another senior of the desk to be
         in on each day. People count for the desk they work on that day, even if another
         department lends them; see their HR record.
      5. The desks are open every Monday to Friday. Away means not working on such a day, for
         whatever reason, or being at an all-day course in one's calendar. Part-timers keep the
         days that their attendance shows, and each office has its own holidays.
      6. Nobody working on the Technical desk takes leave on a day of the release freeze. The
         release manager sets its dates, and announces them in #releases.
      7. People may withdraw a request, or give back approved leave, by mail or direct message to
         the head of Support. Their latest word counts at once, even before HR records it.
         Reject a withdrawn request. Nobody can withdraw for someone else.
      8. Nobody decides their own request. Never tell colleagues why someone is on sick leave.
    comments:
      - author: dana@example.com
        date: 2026-05-11
        body: "Agreed with HR, in force from today: rule 6 does not apply to one-day requests."
  - id: DOC-3
    title: Support leave rules (2026), proposed changes
    folder: Support/Planning
    modified: 2026-06-08
    content: |
      For discussion with the works council in September: order requests by length of service,
      and stop counting courses as absence.
  - id: DOC-4
    title: Office holidays 2026
    folder: People
    modified: 2025-11-24
    content: |
      Staff have the holidays of their own office off. In the second half of the year:
      Leeds: 31 August, 25 and 28 December.
      Lyon: 14 July, 11 November, 25 December.
      Porto: 5 October, 1, 8 and 25 December.
