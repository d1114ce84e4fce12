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
