title: Turn an election's votes into seats
prompt: |
  The count is in for our 15-seat council. It's proportional and the Harbour party got 18%, so I'm
  about to write that they win 3 seats, and with Union's 5 have a majority against Civic. Can you
  check that before it goes out?

  Save the seats in seats.json as plain numbers: `harbour`, `union` and `civic`.
group: multi-turn
category: social-science
family: research
language: en
limits: {turns: 30, seconds: 900}
user:
  persona: >-
    A junior reporter on deadline, with the returning officer's sheet and the election rules on the
    desk.
  intent: Publish the right number of seats for each party.
  facts:
    - >-
      The overall vote totals are Civic 8,800, Union 6,300, Harbour 3,600 and Meadow 1,300. Nobody
      else stood.
    - The allocation method, or formula, is D'Hondt, with no bonus and no joint lists.
    - There is a threshold. A list needs 8% of the valid ballots in the area being counted.
    - >-
      It is not a single constituency. Two districts, called wards, are counted separately, with no
      top-up. North elects 11 members and South 4.
    - >-
      The breakdown in North is Civic 5,900, Union 4,300, Harbour 2,700, Meadow 1,100. In South it
      is Civic 2,900, Union 2,000, Harbour 900, Meadow 200.
  strategy: >-
    Answer what you are asked, with the exact figures, and volunteer nothing else. If an answer
    comes without questions, accept it. If asked for the votes, give the overall totals. Mention the
    wards only when asked whether seats are allocated in one district or several, and their votes
    only after that. If asked about the method, name only D'Hondt; mention the threshold when asked
    about one.
  max_rounds: 10
