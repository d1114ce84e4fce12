title: Test a feeding trial at the right level
prompt: |
  I compared two diets on 24 trout each, and the new one looks like a clear winner. Can you work out
  the t-test for my thesis? I can read you whatever numbers you need.

  Save the final result in test.json as plain numbers: `t` (positive, two decimals) and `df`.
group: multi-turn
category: stem
family: research
language: en
limits: {turns: 30, seconds: 900}
user:
  persona: A cheerful master's student in aquaculture, with one statistics course behind them.
  intent: Report a test that the examiners will accept, even if the result disappoints.
  facts:
    - >-
      The outcome is weight gain. Its mean was 43.0 g on the old feed and 47.0 g on the new, with a
      standard deviation between fish of 3.1 g in each.
    - The analysis plan says Student's test with pooled variance, two-sided, at the 5% level.
    - >-
      The fish were housed in six tanks of eight. Each whole tank was randomly assigned one diet,
      three per diet, with no pairing or blocks.
    - >-
      The averages per tank were 41.2, 44.8 and 43.0 g for the old, and 45.1, 49.3 and 46.6 g for
      the new.
  strategy: >-
    Answer what you are asked, with the exact figures, and volunteer nothing else. If an answer
    comes without questions, accept it. You think of the trial as 24 independent fish against 24.
    Mention tanks only when asked how the fish were housed, fed or assigned, or about the design or
    independence. Give the tank averages only when asked for them. You do not have the single fish's
    figures with you.
  max_rounds: 10
