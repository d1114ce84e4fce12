title: Work out what a trial sign-up is worth
prompt: |
  Our app is $30 a month and churn is 5%, so a customer is worth $600. An agency offers us
  free-trial sign-ups at $35 each, which looks like a steal. What's the most that we should pay for
  one?

  Save the final numbers in bid.json, as plain dollars: `lifetime_value` (gross profit per new
  paying customer) and `max_per_signup`.
group: multi-turn
category: business
family: sales
language: en
limits: {turns: 30, seconds: 900}
user:
  persona: An upbeat founder who quotes the dashboard from memory, and looks things up when asked.
  intent: Decide on the agency's offer without breaking the board's rule on acquisition spending.
  facts:
    - Gross margin is 70%, after hosting, support and card fees.
    - >-
      The conversion rate from trial to paid is 25%, the same in the agency's pilot. Trials cost us
      nothing to serve.
    - >-
      The 5% churn counts only established subscribers. In every new cohort, 40% cancel after their
      first payment; from the second payment on, retention is 95% a month.
    - >-
      The board's rule is an LTV to CAC ratio of at least 3, with no payback limit. The agency's fee
      would be our only acquisition spend.
    - We apply no discount rate or horizon, and have no upgrades or annual plans.
  strategy: >-
    Answer what you are asked, with the exact figures, and volunteer nothing else. If an answer
    comes without questions, accept it. You take the 5% for granted. Mention the early cancellations
    only when asked how churn is measured, whether it is steady over a customer's life, or about new
    customers or cohorts.
  max_rounds: 10
