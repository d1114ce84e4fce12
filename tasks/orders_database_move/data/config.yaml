integrations:
  - id: INT-1
    name: orders-db
    settings: {host: db1.internal, port: 5432, database: orders}
    notes: Only scheduled jobs use this database. Each reads these settings when a run starts.
  - id: INT-2
    name: wiki-db
    settings: {host: db1.internal, port: 5432, database: wiki}
