tasks:
  - {id: T-1, title: Renew the office lease, project: Office, assignee: Ben Ortiz, due: 2026-03-20}
  - {id: T-2, title: Send February payslips, project: Payroll, assignee: Ben Ortiz, due: 2026-02-27, status: done}
  - {id: T-3, title: Order desk lamps, project: Office, assignee: Ben Okafor, due: 2026-03-02}
  - {id: T-4, title: Correct overtime rates, project: Payroll, assignee: Ben Ortiz, due: 2026-03-04, status: in_progress}
  - {id: T-5, title: Book the fire drill, project: Office, assignee: Ben Ortiz, due: 2026-03-06}
  - {id: T-6, title: File pension forms, project: Payroll, assignee: Omar Haddad, due: 2026-03-05}
  - {id: T-7, title: Buy a payroll handbook, project: Library, assignee: Ben Ortiz, due: 2026-03-11}
  - {id: T-8, title: Plan the spring party, project: Office, assignee: Mia Chen, due: 2026-04-01}
