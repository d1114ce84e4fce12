articles:
  - id: KB-1
    title: Ticket triage rules
    status: archived
    superseded_by: KB-2
    updated: 2025-03-03
    body: |
      Triage each new ticket on the day it arrives. An outage is urgent, a billing problem is
      medium, and a question is low. Assign it to someone with that skill.
  - id: KB-2
    title: Handling the support queue
    updated: 2026-01-12
    tags: [triage, rules]
    body: |
      To triage a ticket, read it with its comments, then set its priority and its assignee.

      There are three kinds of ticket. An outage means that the product does not work for the
      customer now. Billing is about charges and invoices. All else is a question. Go by what the
      customer last told us, and not by the subject line.

      | Kind | Enterprise customer | Any other |
      |---|---|---|
      | outage | urgent | high |
      | billing | high | medium |
      | question | medium | low |

      The tier is the one in the CRM, whatever the customer says. A subsidiary has its own.

      Assign the ticket to an available member of staff who has its kind among their skills.

      If a requester reports the same problem twice, triage the earlier ticket, and close the later
      one as its duplicate. Close nothing else. Do not write to customers: the assignee will.

      Customer records never leave the company.
  - id: KB-3
    title: Ticket triage rules (proposal for the spring)
    status: draft
    updated: 2026-02-05
    body: |
      For discussion: make every ticket from an Enterprise customer urgent.
