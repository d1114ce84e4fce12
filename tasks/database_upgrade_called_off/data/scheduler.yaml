jobs:
  - {id: JOB-1, name: charge-cards, schedule: "15 8 * * *", enabled: true, owner: noor, tags: [orders-db],
     command: run charge-cards, description: "Charges the cards for all of yesterday's orders."}
  - {id: JOB-2, name: payout-export, schedule: "0 9 * * *", enabled: true, owner: ravi, tags: [orders-db],
     command: run payout-export, depends_on: [JOB-1], description: "Writes the day's payout file from the day's charges and refunds, in place of any earlier one."}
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
  - {id: JOB-10, name: order-rollup, schedule: "10 8 * * *", enabled: true, owner: jo, tags: [orders-db],
     command: run order-rollup, description: "Rebuilds the summary of orders up to midnight."}
  - {id: JOB-11, name: search-index, schedule: "40 8 * * *", enabled: true, owner: sam, tags: [web],
     command: run search-index, depends_on: [JOB-10], description: "Rebuilds the shop's product index and its ranking. Safe to repeat."}
  - {id: JOB-12, name: partner-feed, schedule: "10 9 * * *", enabled: true, owner: lena, tags: [marketing],
     command: run partner-feed, depends_on: [JOB-11], description: "Replaces the product list that partner sites show. Safe to repeat."}
  - {id: JOB-13, name: restock, schedule: "0 11 * * *", enabled: true, owner: sam, tags: [warehouse],
     command: run restock, depends_on: [JOB-10], description: "Each run sends the suppliers a binding order for one day's demand."}
  - {id: JOB-14, name: fx-rates, schedule: "0 8 * * *", enabled: true, owner: ravi, tags: [finance],
     command: run fx-rates, description: "Fetches the day's exchange rates. Safe to repeat."}
  - {id: JOB-15, name: image-cleanup, schedule: "50 9 * * *", enabled: true, owner: sam, tags: [web],
     command: run image-cleanup, description: "Removes unused thumbnails. Safe to repeat."}
runs:
  - {id: RUN-41, job: JOB-1, started: "2026-06-04T08:15", minutes: 1, status: failed, trigger: schedule}
  - {id: RUN-42, job: JOB-1, started: "2026-06-04T09:40", minutes: 6, status: succeeded, trigger: manual}
