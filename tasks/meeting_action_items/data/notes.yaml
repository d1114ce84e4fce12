notes:
  - id: N-1
    title: Website relaunch meeting
    date: 2026-08-04
    body: |
      A1. Mei exports the list of old URLs by 7 August.
      A2. Luis writes the redirect rules by 14 August.
  - id: N-2
    title: Website relaunch meeting
    date: 2026-08-11
    participants: [Sam Reyes, Ava Brandt, Luis Ferro, Mei Tanaka, Dan Okafor]
    body: |
      The launch stays on 1 September.

      A1. Ava rewrites the pricing page by this Friday.
      A2. Luis finishes the redirect rules. They now need until 19 August.
      A3. Dan runs the accessibility audit by 21 August.
      A4. Mei renews the domain by 17 August.
      A5. Ava commissions a launch video by 24 August.
      A6. Mei load-tests the new site by 25 August.

      We talked about a customer forum, but decided nothing.
  - id: N-3
    title: App relaunch meeting
    date: 2026-08-12
    participants: [Sam Reyes, Dan Whitlock]
    body: A1. Dan updates the store screenshots by 20 August.
