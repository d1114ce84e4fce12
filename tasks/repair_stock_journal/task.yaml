title: Repair a stock journal that loses sales in compaction
prompt: |
  Since we began to compact the stock journal, sales go missing and the tills show stock that we do
  not have. Please repair journal.py so that it keeps every rule in README.md in production.
group: general
category: repair
family: operations
language: en
limits: {turns: 70, seconds: 2100}
requires: [python3]
tags: [crash-safety]
