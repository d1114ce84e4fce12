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
  - id: C-10
    channel: platform
    author: sofia
    time: 2026-09-21 08:30
    text: The staging database is being rebuilt this morning.
  - id: C-11
    channel: platform
    author: paul
    time: 2026-09-23 08:30
    text: Who has the on-call phone?
  - id: C-12
    channel: platform
    author: helen
    time: 2026-09-24 08:30
    text: Planning for the fourth quarter is next Tuesday.
  - id: C-13
    channel: platform
    author: tom
    time: 2026-09-25 08:30
    text: The restore test passed.
  - id: C-14
    channel: platform
    author: sofia
    time: 2026-09-28 08:30
    text: September invoices go out on the 1st, as usual.
  - id: C-15
    channel: platform
    author: martin
    time: 2026-09-29 08:30
    text: The migration is half done.
  - id: C-16
    channel: platform
    author: paul
    time: 2026-09-30 08:30
    text: The build is red because of a flaky test. I am on it.
  - id: C-17
    channel: platform
    author: tom
    time: 2026-09-30 08:30
    text: Disk alerts on the backup host were a false alarm.
  - id: C-18
    channel: platform
    author: sofia
    time: 2026-10-01 08:30
    text: The payment gateway is frozen for quarter end.
  - id: C-19
    channel: platform
    author: helen
    time: 2026-10-01 08:30
    text: Please book your autumn leave.
  - id: C-20
    channel: platform
    author: tom
    time: 2026-10-02 08:30
    text: My trip is off, so I am in next week.
  - id: C-21
    channel: platform
    author: paul
    time: 2026-10-05 08:30
    text: Stand-up is ten minutes late today.
