messages:
  - {id: M-1, sender: he@example.com, to: me@example.com, date: 2026-06-03 09:05, subject: 急救培训报名, body: 我报名。何建军}
  - {id: M-2, sender: zhou@example.com, to: me@example.com, date: 2026-06-03 09:20, subject: 急救培训报名, body: 我也想参加，谢谢！周小川}
  - {id: M-3, sender: wu@example.com, to: me@example.com, date: 2026-06-03 11:40, subject: 急救培训报名, body: 报名一位。吴倩}
  - {id: M-4, sender: lin@example.com, to: me@example.com, date: 2026-06-03 15:10, subject: 急救培训报名, body: 请给我留个名额。林芳}
  - {id: M-5, sender: gao@example.com, to: me@example.com, date: 2026-06-04 08:50, subject: 急救培训报名, body: 报名。高远}
  - {id: M-6, sender: zheng@example.com, to: me@example.com, date: 2026-06-04 13:30, subject: 急救培训报名, body: 算我一个。郑凯}
  - {id: M-7, sender: ma@example.com, to: me@example.com, date: 2026-06-04 17:45, subject: 急救培训报名, body: 我想报名。马丽}
  - {id: M-8, sender: tang@example.com, to: me@example.com, date: 2026-06-05 10:15, subject: 急救培训报名, body: 还有名额吗？我报名。唐敏}
  - {id: M-9, sender: xu@example.com, to: me@example.com, date: 2026-06-05 16:00, subject: 急救培训报名, body: 报名，没名额就候补。许峰}
