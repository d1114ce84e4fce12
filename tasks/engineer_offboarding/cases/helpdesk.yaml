me: it@example.com
agents:
  - {id: martin, name: Martin Okafor, email: martin.okafor@example.com}
  - {id: martina, name: Martina Okafor, email: martina.okafor@example.com}
  - {id: helen, name: Helen Voss, email: helen@example.com}
  - {id: sofia, name: Sofia Marin, email: sofia@example.com}
  - {id: ravi, name: Ravi Menon, email: ravi@example.com}
  - {id: wen, name: Wen Zhao, email: wen@example.com}
  - {id: yusuf, name: Yusuf Demir, email: yusuf@example.com}
  - {id: tom, name: Tom Berg, email: tom@example.com}
  - {id: lena, name: Lena Fischer, email: lena@example.com}
  - {id: nia, name: Nia Brandt, email: nia@example.com}
  - {id: omar, name: Omar Said, email: omar@example.com}
tickets:
  - {id: T-1, subject: Invoices are rounded twice, category: billing, assignee: martin}
  - {id: T-2, subject: Synonyms are ignored, category: search, assignee: martin, status: pending}
  - {id: T-3, subject: Load is slow on Mondays, category: data, assignee: martin}
  - {id: T-4, subject: Restore test, category: backups, assignee: martin, status: resolved}
  - {id: T-5, subject: New logo on invoices, category: billing, assignee: martina}
  - {id: T-6, subject: Renew the VPN certificate, category: network, assignee: martin}
  - {id: T-48, subject: Badge counts are stale, category: mobile, assignee: martin}
