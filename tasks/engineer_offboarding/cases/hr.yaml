employees:
  - {id: E-1, name: Helen Voss, email: helen@example.com, department: Platform, title: Director}
  - {id: E-2, name: Martina Okafor, email: martina.okafor@example.com, department: Marketing}
  - id: E-3
    name: Martin Okafor
    email: martin.okafor@example.com
    department: Platform
    title: Lead engineer
    manager: E-1
    notes: Resigned on 1 September. Send his final papers to kestrel88@post.example.
  - {id: E-4, name: Sofia Marin, email: sofia@example.com, department: Platform, manager: E-1}
  - id: E-5
    name: Ravi Menon
    email: ravi@example.com
    department: Platform
    manager: E-1
    notes: Yusuf Demir covers for him when he is away.
  - id: E-6
    name: Wen Zhao
    email: wen@example.com
    department: Platform
    manager: E-7
    employment: contractor
  - {id: E-7, name: Yusuf Demir, email: yusuf@example.com, department: Platform, manager: E-1}
  - id: E-8
    name: Tom Berg
    email: tom@example.com
    department: Platform
    manager: E-1
    notes: Sofia Marin covers for him when he is away.
  - {id: E-9, name: Lena Fischer, email: lena@example.com, department: Platform, manager: E-3}
  - {id: E-10, name: Paul Adams, email: paul@example.com, title: Engineer, manager: E-3}
  - {id: E-11, name: Zoe Clarke, email: zoe@example.com, title: Intern, manager: E-3}
  - id: E-14
    name: Martin Okafor
    email: ops@tern-consulting.example
    department: Platform
    employment: contractor
    status: terminated
    end_date: 2023-12-31
    notes: Contract ended when he joined the staff.
  - id: E-21
    name: Nia Brandt
    email: nia@example.com
    department: Platform
    manager: E-1
    notes: Omar Said covers for her when she is away.
  - id: E-26
    name: Omar Said
    email: omar@example.com
    department: Platform
    manager: E-1
    notes: Wen Zhao covers for him when he is away.
leave:
  - {id: L-1, employee: E-5, kind: parental, start: 2026-09-28, end: 2026-11-20, status: approved}
  - {id: L-2, employee: E-8, start: 2026-10-05, end: 2026-10-09, status: cancelled}
  - {id: L-3, employee: E-4, start: 2026-10-12, end: 2026-10-16, status: approved}
  - {id: L-17, employee: E-21, start: 2026-09-28, end: 2026-10-09, status: approved}
  - {id: L-31, employee: E-26, kind: sick, start: 2026-10-01, end: 2026-10-05, status: approved}
