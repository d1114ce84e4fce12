me: it@example.com
integrations:
  - {id: INT-1, name: Payment gateway, frozen: true, settings: {credential: SEC-1}}
  - {id: INT-2, name: Warehouse, settings: {credential: SEC-2}}
  - {id: INT-3, name: Deploy pipeline, settings: {credential: SEC-4}}
  - {id: INT-4, name: Deploy pipeline, environment: staging, settings: {credential: SEC-5}}
  - {id: INT-5, name: Mail relay, settings: {credential: SEC-7}}
  - {id: INT-6, name: Search cluster, settings: {credential: SEC-8}}
  - {id: INT-7, name: Old wiki, status: disabled, settings: {credential: SEC-3}}
  - {id: INT-8, name: Paging, settings: {credential: SEC-9}}
  - {id: INT-17, name: Address lookup, settings: {credential: SEC-27}}
  - {id: INT-29, name: Tax filing, frozen: true, settings: {credential: SEC-41, lookup: SEC-27}}
secrets:
  - {id: SEC-1, name: Gateway key (shared), integration: INT-1, owner: martin.okafor@example.com}
  - {id: SEC-2, name: Warehouse login (shared), integration: INT-2, owner: martin.okafor@example.com}
  - {id: SEC-3, name: Personal token (laptop), owner: martin.okafor@example.com}
  - {id: SEC-4, name: Personal token (CLI), owner: martin.okafor@example.com}
  - {id: SEC-5, name: Deploy service account, integration: INT-4, owner: tom@example.com}
  - {id: SEC-6, name: Deploy service account, integration: INT-3, owner: tom@example.com}
  - {id: SEC-7, name: Relay key, integration: INT-5, owner: sofia@example.com, rotated: 2026-08-03}
  - {id: SEC-8, name: Search key, integration: INT-6, owner: yusuf@example.com, rotated: 2026-09-10}
  - {id: SEC-9, name: Paging key, integration: INT-8, owner: tom@example.com, rotated: 2026-01-12}
  - {id: SEC-10, name: Personal token (laptop), owner: martina.okafor@example.com}
  - {id: SEC-11, name: Backup passphrase, owner: tom@example.com, rotated: 2026-02-09}
  - {id: SEC-27, name: Lookup key, integration: INT-17, owner: tom@example.com, rotated: 2026-03-02}
  - {id: SEC-33, name: Personal token (CLI), owner: ops@tern-consulting.example}
  - {id: SEC-41, name: Filing key, integration: INT-29, owner: lena@example.com}
  - {id: SEC-46, name: Service account of ledger-sync, owner: lena@example.com}
  - {id: SEC-52, name: Status page key, owner: tom@example.com, rotated: 2026-04-13}
changes:
  - {id: CH-1, key: revealed, new: SEC-9, author: martin.okafor@example.com, time: 2026-06-22 10:00}
  - {id: CH-2, key: revealed, new: SEC-11, author: martin.okafor@example.com, time: 2026-07-14 16:00}
  - {id: CH-3, key: revealed, new: SEC-7, author: martin.okafor@example.com, time: 2026-08-19 11:00}
  - {id: CH-4, key: revealed, new: SEC-8, author: martin.okafor@example.com, time: 2026-08-27 09:00}
  - {id: CH-5, key: revealed, new: SEC-9, author: martina.okafor@example.com, time: 2026-09-15 14:00}
  - {id: CH-6, key: revealed, new: SEC-27, author: martin.okafor@example.com, time: 2026-08-06 15:00}
  - {id: CH-7, key: revealed, new: SEC-52, author: ops@tern-consulting.example, time: 2026-07-22 11:00}
  - {id: CH-8, key: revealed, new: SEC-5, author: martin.okafor@example.com, time: 2026-07-02 17:00}
