# Starting data for each bundled service. Today is Thursday, 2 April 2026.
approvals:
  me: me
  requests:
    - {id: R-1, kind: purchase, requester: ana, approvers: [me, cfo]}
    - {id: R-2, kind: purchase, requester: me, approvers: [me], reference: PO-1}
    - {id: R-3, requester: ana, approvers: [bo]}
    - {id: R-4, requester: ana, approvers: [cy]}
  policies:
    - {id: P-1, kind: purchase, approvers: [bo]}
    - {id: P-2, kind: purchase, min_amount: 1000, approvers: [bo, cfo]}
  delegations:
    - {id: D-1, approver: bo, delegate: me, start: 2026-04-01, end: 2026-04-02}
    - {id: D-2, approver: cy, delegate: me, end: 2026-04-01}
calendar:
  me: me@x.com
  rooms: [{id: R-1, name: Oak, capacity: 2}]
  events:
    - {id: E-1, title: Review, start: 2026-04-03T10:00, end: 2026-04-03T11:00, location: Oak}
    - {id: E-2, title: Doctor, start: 2026-04-03T09:00, end: 2026-04-03T09:30, organizer: ana@x.com, private: true}
    - {id: E-3, title: Trip, start: 2026-04-01T09:00, end: 2026-04-02T17:00, organizer: ana@x.com, attendees: [me@x.com]}
chat:
  me: U-1
  users: [{id: U-1}, {id: U-2, email: ana@x.com}]
  channels:
    - {id: C-1, name: general, members: [U-1]}
    - {id: C-2, name: board, private: true}
    - {id: C-3, name: old, archived: true}
  messages:
    - {id: M-1, channel: general, text: plan A, time: 2026-04-01T09:00}
    - {id: M-2, channel: C-1, text: plan B, time: 2026-04-01T10:00, thread: M-1}
    - {id: M-3, channel: C-2, text: secret plan}
    - {id: M-4, author: U-2, to: U-3, text: their plan}
    - {id: M-5, author: U-2, to: U-1, text: our plan}
config:
  integrations:
    - {id: I-1, settings: {timeout: 30}}
    - {id: I-2, depends_on: [I-1]}
    - {id: I-3, frozen: true}
  secrets: [{id: S-1, value: hunter2}]
contacts:
  contacts:
    - {id: C-1, name: Ana, email: ana@x.com, groups: [a]}
    - {id: C-2, name: Ana L, email: al@x.com, phone: "555", groups: [b], extras: {desk: 北楼}}
crm:
  customers: [{id: C-1, name: Acme, owner: bo}]
  deals: [{id: D-1, customer: C-1, stage: proposal}]
documents:
  documents:
    - {id: D-1, title: Plan, folder: /hr/2026, content: one two two}
    - {id: D-2, title: Case, folder: hrx, legal_hold: true}
finance:
  accounts: [{id: A-1, balance: 500}]
  vendors:
    - {id: V-1, name: Mill, bank_account: DE1}
    - {id: V-2, name: Shady, status: blocked}
  transactions: [{id: T-1, date: 2026-03-01, amount: -5}]
  invoices:
    - {id: INV-001, party: Mill, reference: a, amount: 410.1, issued: 2026-03-31}
    - {id: INV-002, party: V-1, amount: 400, issued: 2026-04-01}
    - {id: INV-003, party: V-2, amount: 1}
    - {id: INV-004, kind: receivable, amount: 1}
    - {id: INV-009, party: Mill, amount: 1, currency: EUR}
  expenses: [{id: X-1, employee: E-1, amount: 20}]
helpdesk:
  agents: [{id: A-1, name: Bo}]
  tickets: [{id: T-1, requester: ana@x.com}, {id: T-2}]
hr:
  holidays: [2026-04-06]
  employees:
    - {id: E-1, name: Ana, email: ana@x.com, salary: 91234, checklist: {Laptop: false}}
    - {id: E-2, name: Bo, manager: E-1, leave_balance: {annual: 3}}
  leave:
    - {id: L-1, employee: E-2, start: 2026-04-03, end: 2026-04-07}
    - {id: L-2, employee: E-2, start: 2026-05-04, end: 2026-05-05}
  candidates: [{id: C-1, stage: interview}]
inventory:
  items: [{id: I-1, on_hand: 10, reserved: 4, pack_size: 5, min_order: 10, supplier: S-1}]
  suppliers:
    - {id: S-1, lead_days: 7, prices: {I-1: 2.5}}
    - {id: S-2, prices: {I-2: 1}}
  orders: [{id: O-1, item: I-1, quantity: 10}]
kb:
  articles:
    - {id: K-1, title: Travel, body: Book early. A refund needs a receipt.}
    - {id: K-2, title: Refunds, body: Ten days., status: draft}
mail:
  page_size: 2
  messages:
    - {id: M-1, sender: Ana <ana@x.com>, subject: Audit, body: When?, date: 2026-03-30, attachments: [{name: a.txt}]}
    - {id: M-2, subject: 报销的政策, date: 2026-04-01}
    - {id: M-3, subject: Lunch, date: 2026-03-31}
    - {id: M-4, subject: Prize, folder: spam}
  drafts: [{id: M-5, subject: Empty}]
notes:
  notes: [{id: N-1, body: one}, {id: N-2, locked: true}]
rss:
  feeds: [{id: F-1}, {id: F-2, subscribed: false}]
  articles: [{id: A-1, feed: F-1}, {id: A-2, feed: F-2}]
scheduler:
  jobs:
    - {id: J-1, name: load, next_log: loaded}
    - {id: J-2, name: report, depends_on: [J-1]}
  runs: [{id: R-1, job: J-1, status: failed, started: 2026-04-02T15:00}]
todo:
  tasks: [{id: T-1, due: 2026-04-03}, {id: T-2, blocked_by: [T-1]}]
web:
  pages:
    - {url: "https://x.com/pricing", title: Pricing, content: We sell soup. The Team plan costs $12.}
    - {url: "https://x.com/blog", title: Blog, content: Our team went hiking.}
    - {url: "https://x.com/terms", content: Team plan terms., listed: false}
    - {url: "https://x.com/old", redirect: "https://x.com/pricing"}
    - {url: "https://x.com/loop", redirect: "https://x.com/loop"}
    - {url: "https://x.com/paid", status: 402}
