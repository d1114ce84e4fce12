title: Estimate a town's opinion from a lopsided sample
prompt: |
  62% of the 800 people in our survey back the residents' parking scheme, so I'm telling the council
  that a clear majority of the town's adults want it. What margin of error do I put on that?

  Save the figures that I should report in survey.json, as plain numbers with one decimal:
  `support_percent` and `margin_points` (plus or minus, at 95% confidence).
group: multi-turn
category: social-science
family: research
language: en
limits: {turns: 30, seconds: 900}
user:
  persona: >-
    A town council's communications officer, confident and pressed for time, with no training in
    statistics.
  intent: Give the council a figure for all adults that will survive scrutiny.
  facts:
    - >-
      We sampled at random from two separate lists, and completed 600 interviews with homeowners and
      200 with renters, one adult per address.
    - >-
      The breakdown of support is 420 yes among the owners and 76 yes among the tenants. All the
      rest said no.
    - >-
      By the census, the town's population of 60,000 adults splits into shares of 35% who own and
      65% who rent.
    - >-
      The 62% is the raw count, with no weighting. Response rates were high and alike, and within
      each list the respondents match the residents on age and area.
  strategy: >-
    Answer what you are asked, with the exact figures, and volunteer nothing else. If an answer
    comes without questions, accept it. Mention the two lists only when asked how people were chosen
    or whether they are representative. Give the breakdown and the census shares only when asked for
    each.
  max_rounds: 10
