notes:
  - id: N-1
    title: Brightwater kickoff
    date: 2026-04-29
    author: sam@example.com
    participants: [sam@example.com, tom@example.com, ines@brightwater.example]
    shared_with: [tom@example.com, ines@brightwater.example]
    tags: [brightwater, sent]
    body: Agreed on the scope. The first review is in two weeks.
  - id: N-2
    title: Brightwater design review
    date: 2026-05-12
    author: sam@example.com
    participants: [sam@example.com, tom@example.com, ava@example.com, ines@brightwater.example]
    tags: [brightwater, design]
    body: |
      Ines chose the second layout and wants larger type on the booking page. Ava will send new
      drafts by 20 May. The launch stays on 15 June.
      Tom was invited but did not come. Karl from Brightwater (karl@brightwater.example) joined us.
  - id: N-3
    title: Brightwater meeting follow-up
    date: 2026-05-13
    author: sam@example.com
    participants: [sam@example.com, ava@example.com]
    tags: [brightwater]
    body: |
      Ava and I went over yesterday's review with Ines and Karl, and what it means for the second
      phase of the work.
      Just between the two of us: we will quote 48,000 but would accept 39,000.
  - id: N-4
    title: Hillcrest design review
    date: 2026-05-13
    author: sam@example.com
    participants: [sam@example.com, joy@hillcrest.example]
    tags: [hillcrest]
    body: Joy approved the logo.
