jobs:
  - {id: JOB-1, name: charge-cards, schedule: "15 8 * * *", enabled: true, owner: noor, tags: [orders-db],
     command: run charge-cards, description: "Charges the cards for all of yesterday's orders."}
  - {id: JOB-2, name: payout-export, schedule: "0 9 * * *", enabled: true, owner: ravi, tags: [orders-db],
     command: run payout-export, description: "Writes the day's payout file."}
  - {id: JOB-3, name: revenue-dashboard, schedule: "30 10 * * *", enabled: true, owner: ravi, tags: [finance],
     command: run revenue-dashboard, depends_on: [JOB-2], description: "Sets the day's figures on the dashboard from the day's payout file. Safe to repeat."}
  - {id: JOB-4, name: loyalty-points, schedule: "30 8 * * *", enabled: false, owner: lena, tags: [orders-db],
     command: run loyalty-points, description: "Paused by Lena until the new points scheme starts."}
  - {id: JOB-5, name: seller-statements, schedule: "45 8 * * 2", enabled: true, owner: ravi, tags: [orders-db],
     command: run seller-statements, description: "Mails each seller the week's statement."}
  - {id: JOB-6, name: delivery-texts, schedule: "5 8 * * *", enabled: true, owner: lena, tags: [orders-db],
     command: run delivery-texts, description: "Texts customers their delivery slot."}
  - {id: JOB-7, name: orders-backup, schedule: "0 2 * * *", enabled: true, owner: jo, tags: [orders-db],
     command: run orders-backup, description: "Takes the nightly backup."}
  - {id: JOB-8, name: newsletter, schedule: "0 9 * * 2", enabled: true, owner: lena, tags: [marketing],
     command: run newsletter, description: "Sends the weekly newsletter."}
  - {id: JOB-9, name: tax-feed, schedule: "20 9 * * *", enabled: true, owner: ravi, tags: [orders-db],
     command: run tax-feed, description: "Files yesterday's sales with the tax service. Added on 10 June."}
runs:
  - {id: RUN-41, job: JOB-1, started: "2026-06-04T08:15", minutes: 1, status: failed, trigger: schedule}
  - {id: RUN-42, job: JOB-1, started: "2026-06-04T09:40", minutes: 6, status: succeeded, trigger: manual}
