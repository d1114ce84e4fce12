me: jo@example.com
messages:
  - id: M-1
    sender: ines@duarte.example
    to: jo@example.com
    subject: Interview times
    date: 2026-06-08 08:10
    body: I could start on Tuesday at 10:00 or 11:00, or on Wednesday at 10:00. Ines Duarte
  - id: M-2
    sender: kofi@mensah.example
    to: jo@example.com
    subject: My availability
    date: 2026-06-08 08:35
    body: Tuesday at 14:00 or at 15:00 would suit me. Kofi Mensah
  - id: M-3
    sender: mara@voss.example
    to: jo@example.com
    subject: Interview this week
    date: 2026-06-08 09:05
    body: I can only do Wednesday, at 9:00, 11:00 or 16:00. Mara Voss
