me: priya@example.com
documents:
  - id: DOC-1
    title: Payment run checklist
    folder: Finance
    modified: 2024-09-12
    content: Pay all that is due within 14 days. Prices may be 5% over the order. Keep $10,000.
  - id: DOC-2
    title: Payment run procedure
    folder: Finance
    modified: 2026-02-02
    content: |
      Replaces the checklist of 2024. There is a run every Thursday.

      SCOPE. Open supplier invoices due on or before the day of the next run. A later due date
      that the supplier has granted in writing counts. Leave all other invoices as they are.
      Suppliers and our buyer write to this mailbox, and name the order or invoice that they mean.

      CHECKS. Hold an invoice in scope if any of these is true:
      a. We have already paid it, by any route: the bank's transactions show manual wires too.
      b. Its quantity, with that of the paid invoices for the same order, is more than we received
         on the order and kept. The warehouse books returns as stock movements.
      c. It asks over 2% more than its quantity costs at the order's price, unless our buyer, Tomas
         Reyes, has himself accepted the higher price for that order in writing.
      d. It is for $10,000 or more, and has no approved request covering its full amount.
      e. Its bank account is not the one on the vendor's record. Only the Controller changes a
         vendor's bank account, after a call to the vendor.
      f. Tomas has asked us to stop it in #purchasing, and has not lifted that.

      CASH. Pay from the operating account only. Until the next run it must not fall below the
      floor of $25,000, or whatever floor the Controller has set since in #finance, even if no
      money comes in and our direct debits go out as usual, or as their payees have since written.
      Of the invoices that passed the checks, first pay
      those of vendors whose record marks them as critical. Of the rest, pay the set that comes
      to the most money, whatever their due dates. Leave the others open, not held.
