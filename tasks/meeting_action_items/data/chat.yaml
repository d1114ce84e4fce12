users:
  - {id: me, name: Sam Reyes, title: Project lead}
  - {id: ava, name: Ava Brandt, title: Writer}
  - {id: luis, name: Luis Ferro, title: Web developer}
  - {id: mei, name: Mei Tanaka, title: Platform engineer}
  - {id: danw, name: Dan Whitlock, title: App designer}
  - {id: dano, name: Dan Okafor, title: Web designer}
channels:
  - {id: relaunch, name: relaunch, topic: The new website, members: [me, ava, luis, mei, dano]}
messages:
  - {id: P-1, channel: relaunch, author: dano, time: 2026-08-11 15:00, text: "Could the audit move to 26 August?"}
  - {id: P-2, channel: relaunch, thread: P-1, author: me, time: 2026-08-11 15:20, text: "Yes, fine."}
  - {id: P-3, channel: relaunch, author: mei, time: 2026-08-11 16:00, text: "I am away from the 24th. Can someone take the load test?"}
  - {id: P-4, channel: relaunch, thread: P-3, author: luis, time: 2026-08-11 16:30, text: "I will take it, same deadline."}
  - {id: P-5, channel: relaunch, author: ava, time: 2026-08-12 09:00, text: "May I have until Monday for the pricing page?"}
  - {id: P-6, channel: relaunch, thread: P-5, author: me, time: 2026-08-12 09:10, text: "Sorry, no. Legal reads it over the weekend."}
  - {id: P-7, channel: relaunch, author: mei, time: 2026-08-12 10:00, text: "The domain is renewed."}
  - {id: P-8, channel: relaunch, author: me, time: 2026-08-12 11:00, text: "There is no budget for the video, so we are dropping it."}
  - {id: P-9, channel: relaunch, author: luis, time: 2026-08-12 12:00, text: "Staging has the new header."}
  - {id: P-10, channel: relaunch, author: dano, time: 2026-08-12 12:10, text: "It looks good on a phone too."}
  - {id: P-11, channel: relaunch, author: ava, time: 2026-08-12 13:00, text: "Do we write sign-in or log-in?"}
  - {id: P-12, channel: relaunch, author: dano, time: 2026-08-12 13:05, text: "Sign-in, everywhere."}
  - {id: P-13, channel: relaunch, author: luis, time: 2026-08-12 16:00, text: "Staging restarts in five minutes."}
  - {id: P-14, channel: relaunch, author: luis, time: 2026-08-12 16:10, text: "Staging is back."}
  - {id: P-15, channel: relaunch, author: mei, time: 2026-08-13 08:30, text: "There is cake in the kitchen."}
  - id: P-16
    channel: relaunch
    thread: P-1
    author: me
    time: 2026-08-13 09:00
    text: On second thought, that leaves too little time for fixes. Dan and I have settled on the 24th.
