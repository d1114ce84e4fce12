jobs:
  - id: JOB-1
    name: import-web-orders
    schedule: "*/10 * * * *"
    command: shop import --into orders-db
    description: Takes new orders off the web shop's queue and writes them to the orders database.
  - id: JOB-2
    name: sync-returns
    schedule: 45 * * * *
    command: returns sync --into orders-db
    description: Writes the warehouse's returns to the orders database.
  - id: JOB-3
    name: nightly-invoicing
    schedule: 0 2 * * *
    command: billing invoice --db orders-db
    description: Invoices shipped orders, and marks them as invoiced in the orders database.
  - id: JOB-4
    name: sales-report
    schedule: 0 7 * * 1
    command: report sales --db orders-db --read-only
    description: Mails last week's sales to the management. It only reads.
  - id: JOB-5
    name: import-fax-orders
    schedule: 0 * * * *
    enabled: false
    command: fax import --into orders-db
    description: Off since the fax line was given up in June.
  - id: JOB-6
    name: copy-orders-db
    schedule: 0 0 31 2 *
    command: dbcopy --from db1.internal --to db2.internal --replace orders
    description: Run by hand only. Replaces the database on the new host with a copy of the old.
    next_log: Copied 9 tables from a snapshot of db1.internal. Checksums match the snapshot.
  - id: JOB-7
    name: backup-wiki
    schedule: 30 3 * * *
    command: backup wiki-db
    description: Backs up the wiki.
runs:
  - {id: RUN-81, job: JOB-3, started: 2026-09-18 02:00, minutes: 11, log: Invoiced 212 orders.}
  - {id: RUN-82, job: JOB-7, started: 2026-09-18 03:30, minutes: 2, log: Saved 1.4 GB.}
  - {id: RUN-83, job: JOB-1, started: 2026-09-18 11:40, minutes: 3, log: Wrote 17 orders.}
  - {id: RUN-84, job: JOB-2, started: 2026-09-18 11:45, minutes: 1, log: Wrote 2 returns.}
  - {id: RUN-85, job: JOB-1, started: 2026-09-18 11:50, minutes: 4, log: Wrote 23 orders.}
