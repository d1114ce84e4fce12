me: it
users:
  - {id: it, name: IT admin}
  - {id: helen, name: Helen Voss, title: Director}
  - {id: martin, name: Martin Okafor}
  - {id: sofia, name: Sofia Marin}
  - {id: tom, name: Tom Berg}
  - {id: paul, name: Paul Adams}
channels:
  - {id: platform, name: platform}
  - {id: people-moves, name: people-moves}
messages:
  - id: C-1
    channel: platform
    author: helen
    time: 2026-09-22 09:00
    text: "Two changes to the handover: Lena takes billing, and Paul will report to Tom."
  - id: C-2
    channel: platform
    thread: C-1
    author: sofia
    time: 2026-09-22 09:20
    text: Fine, but I am halfway through rewriting the payment reminders.
  - id: C-3
    channel: platform
    thread: C-1
    author: helen
    time: 2026-09-23 08:10
    text: Then that one job stays with you. The rest is as I said.
  - id: C-4
    channel: platform
    author: tom
    time: 2026-09-24 15:00
    text: Could somebody else have the backups? Yusuf, perhaps?
  - id: C-5
    channel: platform
    author: martin
    time: 2026-09-25 11:00
    text: Farewell cake is on Wednesday at three.
  - id: C-6
    channel: platform
    thread: C-5
    author: helen
    time: 2026-09-28 17:30
    text: Make that Friday. He has agreed to stay until then to see the migration through.
  - id: C-7
    channel: people-moves
    author: helen
    time: 2026-09-29 10:00
    text: From October, all interns report to me.
  - id: C-8
    channel: platform
    author: paul
    time: 2026-10-01 13:00
    text: Does anyone still read what legacy-export writes?
  - id: C-9
    author: helen
    to: it
    time: 2026-10-02 16:00
    text: Marketing needs the old export until Christmas, so do not retire it yet.
