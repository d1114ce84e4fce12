jobs:
  - id: JOB-1
    name: invoice-run
    schedule: 5 1 * * *
    owner: martin.okafor@example.com
    tags: [billing, production]
  - id: JOB-2
    name: dunning-mails
    schedule: 10 2 * * *
    owner: martin.okafor@example.com
    tags: [billing, production]
  - id: JOB-3
    name: warehouse-load
    schedule: 15 3 * * *
    owner: martin.okafor@example.com
    tags: [data, production]
  - id: JOB-4
    name: search-reindex
    schedule: 20 4 * * *
    owner: martin.okafor@example.com
    tags: [search, production]
  - id: JOB-5
    name: search-relevance-test
    schedule: 25 5 * * *
    owner: martin.okafor@example.com
    tags: [search, staging]
  - id: JOB-6
    name: nightly-backup
    schedule: 30 0 * * *
    owner: martin.okafor@example.com
    tags: [backups, production]
  - id: JOB-7
    name: legacy-export
    schedule: 35 1 * * *
    owner: martin.okafor@example.com
    tags: [data, production]
    depends_on: [JOB-8]
  - id: JOB-8
    name: old-rates-feed
    schedule: 40 2 * * *
    owner: martin.okafor@example.com
    tags: [billing, production]
  - id: JOB-9
    name: martin-scratch
    schedule: 45 3 * * *
    owner: martin.okafor@example.com
    tags: [staging]
  - id: JOB-10
    name: audit-archive
    schedule: 50 4 * * *
    owner: martin.okafor@example.com
    tags: [compliance, production]
  - id: JOB-11
    name: campaign-report
    schedule: 55 5 * * *
    owner: martina.okafor@example.com
    tags: [marketing, production]
    depends_on: [JOB-7]
  - id: JOB-12
    name: partner-feed
    schedule: 0 0 * * *
    owner: lena@example.com
    tags: [data, production]
    depends_on: [JOB-9]
    enabled: false
  - id: JOB-23
    name: geo-cache
    schedule: 41 5 * * *
    owner: martin.okafor@example.com
    tags: [data, production]
    command: run geo-cache --out /srv/t/4471
  - id: JOB-38
    name: geo-rollup
    schedule: 26 2 * * *
    owner: martin.okafor@example.com
    tags: [data, production]
    command: run geo-rollup --in /srv/t/4471 --out /srv/t/4908
  - id: JOB-44
    name: push-digest
    schedule: 8 2 * * *
    owner: martin.okafor@example.com
    tags: [mobile, production]
    command: run push-digest --out /srv/t/4115
  - id: JOB-52
    name: ping-a
    schedule: 4 4 * * *
    owner: martin.okafor@example.com
    tags: [staging]
    command: run ping-a --in /srv/t/4302 --out /srv/t/4630
  - id: JOB-57
    name: ping-b
    schedule: 39 3 * * *
    owner: martin.okafor@example.com
    tags: [staging]
    command: run ping-b --in /srv/t/4630 --out /srv/t/4302
  - id: JOB-66
    name: tax-tables
    schedule: 42 0 * * *
    owner: ops@tern-consulting.example
    tags: [billing, production]
    command: run tax-tables --out /srv/t/4756
  - id: JOB-81
    name: regions-report
    schedule: 27 3 * * *
    owner: sofia@example.com
    tags: [billing, production]
    command: run regions-report --in /srv/t/4908 --out /srv/t/4219
  - id: JOB-94
    name: ledger-sync
    schedule: 58 4 * * *
    owner: lena@example.com
    tags: [billing, production]
    command: run ledger-sync --credential SEC-3 --out /srv/t/4584
