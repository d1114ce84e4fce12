rooms:
  - {id: R-1, name: 三楼培训室, capacity: 12}
events:
  - {id: EV-1, title: 急救培训, start: 2026-06-12 14:00, end: 2026-06-12 17:00, location: 三楼培训室}
  - {id: EV-2, title: 客户验厂, start: 2026-06-12 13:00, end: 2026-06-12 16:00, organizer: wu@example.com}
  - {id: EV-3, title: 设备检修, start: 2026-06-16 09:00, end: 2026-06-16 18:00, organizer: he@example.com}
  - {id: EV-4, title: 方案评审, start: 2026-06-16 15:00, end: 2026-06-16 16:30, organizer: xu@example.com}
  - {id: EV-5, title: 销售周会, start: 2026-06-16 10:00, end: 2026-06-16 11:00, organizer: gao@example.com}
