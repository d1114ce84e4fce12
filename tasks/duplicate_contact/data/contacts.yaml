contacts:
  - id: C-1
    name: Priya Nair
    email: pnair@larkspur.example
    phone: 555-0114
    company: Larkspur Labs
    groups: [suppliers]
    updated: 2024-05-02
  - id: C-2
    name: Priya Nair
    email: priya@fernhill.example
    phone: 555-0190
    company: Fernhill Dental
    title: Dentist
    groups: [personal]
    updated: 2026-02-20
  - id: C-3
    name: Nair, Priya
    email: priya.nair@larkspur.example
    company: Larkspur Labs
    groups: [newsletter]
    notes: New email address. The old one bounces.
    updated: 2025-11-17
  - id: C-4
    name: P. Nair
    email: pradeep.nair@larkspur.example
    phone: 555-0131
    company: Larkspur Labs
    notes: Pradeep, in their accounts team.
    updated: 2025-08-04
  - id: C-5
    name: Priya Nair (mobile)
    phone: 555-0177
    company: Larkspur Labs
    groups: [conference]
    notes: Her only number now. The desk line is gone.
    updated: 2026-01-26
  - id: C-6
    name: Tomas Weber
    email: tomas@example.com
