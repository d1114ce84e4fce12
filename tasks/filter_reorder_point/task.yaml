title: Set a reorder point that stops the stock-outs
prompt: |
  We sell 40 water filters a day and delivery takes 10 days, so I reorder at 400, yet we keep
  running out. What should the reorder point be? The usual textbook formula is fine.

  Save the final numbers in reorder.json, in whole units: `reorder_point` and `safety_stock`.
group: multi-turn
category: business
family: operations
language: en
limits: {turns: 30, seconds: 900}
user:
  persona: >-
    The stock controller of an online shop, friendly and brief, with a spreadsheet of last year
    open.
  intent: Run out rarely, without holding more than is needed.
  facts:
    - >-
      Daily sales are variable, and demand has a standard deviation of 12 units. It is roughly
      normal and independent, with no trend or season.
    - >-
      Delivery does not always take the supplier's 10 days, which is the average. Lead time has a
      standard deviation of 3 days, however busy we are.
    - Our service level target is no stock-out in 95% of replenishment cycles.
    - >-
      The system does a continuous review, counting what is on order, and places an order the moment
      that we reach the point.
    - We trade seven days a week, and all my figures use calendar days.
  strategy: >-
    Answer what you are asked, with the exact figures, and volunteer nothing else. If an answer
    comes without questions, accept it. You blame busy days. Say that deliveries vary only when
    asked whether the 10 days is reliable or how much it varies. You have only the summary figures,
    and no maximums.
  max_rounds: 10
