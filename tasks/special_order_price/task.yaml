title: Decide on a one-off order below full cost
prompt: |
  A hotel chain has offered us 14 pounds a mug for a one-off order. Our mugs cost 17 to make, so
  we'd lose 3 on each, but my partner says that's the wrong way to look at it and we should take it.
  Who is right?

  When we have the answer, save it in order.json as plain numbers: `profit_change` (pounds before
  tax if we accept, negative for a loss) and `break_even_price` (pounds a mug).
group: multi-turn
category: business
family: sales
language: en
limits: {turns: 30, seconds: 900}
user:
  persona: The co-owner of a pottery, plain-spoken, who knows the books well but not the theory.
  intent: Know whether the order leaves the firm better off, and what price to ask for if not.
  facts:
    - The quantity is 2,000 mugs, all or nothing, to be made and delivered next month.
    - >-
      Of the 17 pounds, 9.50 is variable, for clay, glaze, firing, piecework and delivery. The other
      7.50 is fixed overhead that will not change.
    - Their logo needs an extra one-off setup cost of 1,200, which we would pay.
    - >-
      Capacity is 10,000 a month, and regular demand takes 8,700. We have no stock, overtime or
      subcontractor, and any sales that we turn away are lost for good.
    - Our normal selling price is 24, and the hotel deal would not affect it.
  strategy: >-
    Answer what you are asked, with the exact figures, and volunteer nothing else. If an answer
    comes without questions, accept it. Mention the kiln's limit only when asked about capacity or
    whether other sales would suffer, and the logo only when asked about extra or one-off costs. You
    expect no repeat order.
  max_rounds: 10
