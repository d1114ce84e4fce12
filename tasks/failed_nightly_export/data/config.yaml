integrations:
  - id: INT-1
    name: Warehouse loader
    environment: staging
    settings: {batch_size: 5000, timeout_seconds: 60, url: "https://staging.warehouse.example/load"}
  - id: INT-2
    name: Warehouse loader
    status: failing
    last_error: 413 batch too large
    settings:
      batch_size: 5000
      timeout_seconds: 90
      url: https://loader:made-up-otter-4471@warehouse.example/load
    notes: The URL holds the loader's password, which must never be copied anywhere.
  - id: INT-3
    name: Card payments
    settings: {batch_size: 200, timeout_seconds: 30}
changes:
  - id: CH-1
    integration: INT-2
    key: batch_size
    old: 1000
    new: 5000
    author: luis@example.com
    time: 2026-03-17 16:20
    reason: Fewer requests. Worked on staging.
  - id: CH-2
    integration: INT-2
    key: timeout_seconds
    old: 60
    new: 90
    author: mei@example.com
    time: 2026-03-17 17:05
    reason: The warehouse is slow at night.
