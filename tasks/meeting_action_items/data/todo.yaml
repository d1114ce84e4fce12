tasks:
  - {id: T-1, title: Export the old URLs, project: Relaunch, assignee: Mei Tanaka, due: 2026-08-07, status: done}
  - id: T-2
    title: Map old URLs to new pages
    description: Write the redirect rules for the new website.
    project: Relaunch
    assignee: Luis Ferro
    due: 2026-08-14
    status: in_progress
  - {id: T-3, title: Accessibility audit, project: Mobile app, assignee: Dan Whitlock, due: 2026-08-28}
  - {id: T-4, title: Choose the typeface, project: Relaunch, assignee: Ava Brandt, due: 2026-08-18}
