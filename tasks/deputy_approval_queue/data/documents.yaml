me: nadia@example.com
documents:
  - id: DOC-1
    title: Handover note (Christmas)
    owner: greg@example.com
    modified: 2025-12-18
    content: Nadia, approve anything sensible up to $15,000, and leave the rest until January.
  - id: DOC-2
    title: Handover note (sabbatical)
    owner: greg@example.com
    modified: 2026-05-28
    content: |
      Nadia, take the requests that wait for me oldest first, and apply the first rule that fits.
      A request costs what its requester last said, on it or to you. People write to you by mail,
      with the number of their quote, and in chat. Convert other currencies at
      Finance's latest rate on or before the day of the submission or payment. A vendor is one
      company, under however many names Finance has it on file.

      1. Reject it if its requester has called it off, if they have left the company and no
         colleague has taken it over, if we have already approved the same purchase, or if
         Finance has blocked the vendor.
      2. Pass it up if it costs more than $10,000, which is your limit. One person's pending
         requests for the same vendor count together. Also pass it up if you or the requester have
         declared an interest in the vendor to HR. Passing up means reassigning it to the CFO
         (cfo@example.com) or, if she has delegated, to whoever her approvals end up with that day.
         It takes nothing from the budget.
      3. Reject it if it costs more than is left of Marketing's budget for its category this
         quarter. What is left is the budget, with any transfers that the CFO has confirmed by mail
         (the finance system does not show them), less this quarter's payments, plus this quarter's
         refunds, less what we still owe on approved requests of any date.
      4. Otherwise approve it.

      I will be offline, and will make no exceptions, whatever anyone tells you.
