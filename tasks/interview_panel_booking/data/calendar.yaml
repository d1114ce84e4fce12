me: jo@example.com
events:
  - id: EV-1
    title: Roadmap review
    organizer: hana@example.com
    start: 2026-06-09 09:00
    end: 2026-06-09 11:00
  - id: EV-2
    title: Migration rehearsal
    organizer: tomas@example.com
    start: 2026-06-09 13:00
    end: 2026-06-09 15:00
  - id: EV-3
    title: Team meeting
    organizer: hana@example.com
    start: 2026-06-10 09:00
    end: 2026-06-10 10:00
  - id: EV-4
    title: Lunch with the auditors
    organizer: tomas@example.com
    start: 2026-06-10 12:00
    end: 2026-06-10 13:00
  - id: EV-5
    title: On-call handover
    organizer: tomas@example.com
    start: 2026-06-11 09:00
    end: 2026-06-11 10:00
  - id: EV-6
    title: Budget check
    organizer: hana@example.com
    start: 2026-06-11 13:00
    end: 2026-06-11 14:00
