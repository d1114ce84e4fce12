users:
  - {id: me, name: Noor Haddad, title: Store manager}
  - {id: ivo, name: Ivo Marek, title: Storekeeper}
channels:
  - {id: CH-1, name: store, members: [me, ivo], topic: What goes on in the parts store}
messages:
  - {id: MSG-1, channel: store, author: ivo, time: 2026-10-01 08:30, text: I'm off tomorrow afternoon and back on Monday. I'll post here if I come across anything.}
