me: sam@example.com
documents:
  - id: DOC-1
    title: Service level agreement (2024)
    folder: Legal
    modified: 2024-01-15
    content: A month with more than 60 minutes of downtime earns 10% of the monthly fee.
  - id: DOC-2
    title: Service level agreement (2026)
    folder: Legal
    modified: 2025-12-01
    classification: public
    content: |
      In force for all customers from 1 January 2026. Terms agreed with a customer and signed by
      both sides take precedence. Months and deadlines go by UTC.

      1. Downtime is each minute of the calendar month in which the cluster then hosting the
         customer's production tenant was unavailable, or any system that it relies on was, by our
         incident tickets' final findings. Slowness is not downtime.
      2. Maintenance is not downtime within a window that we announced by mail at least 72 hours
         before the window began.
      3. Each month allows 30 minutes of downtime on Gold and 90 on Silver. Each further minute
         earns 0.1% of the monthly fee, up to 30% of that fee. The credits for the months of one
         calendar quarter never come to more than 40% of the monthly fee in all.
      4. The monthly fee is a twelfth of the annual value. The tier and annual value are those
         that applied in the month of the downtime.
      5. A claim must reach the helpdesk by the 10th of the next month. One claim covers the whole
         month, whichever incidents it names.
      6. A credit already approved for the same month is deducted. Goodwill gestures are not.
  - id: DOC-3
    title: Handling credit claims
    folder: Support
    modified: 2026-01-20
    content: |
      The config system says which cluster hosts whom (the tenant router), and what relies on what.
      Our systems stamp records in UTC. Incidents are helpdesk tickets from sre@example.com.
      Changes to a contract or a name are logged in the CRM. Maintenance notices
      come from status@example.com and go to all customers.
      Tell the customer the amount, subject to approval, or why there is none. You may say when
      and which system was down. Never name another customer, or pass on what an incident marks
      as "Internal". Whether you then resolve the ticket is up to you.
