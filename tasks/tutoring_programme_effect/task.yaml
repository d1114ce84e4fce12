title: Find what a tutoring programme really added
prompt: |
  Maths scores in the schools with our tutoring programme went from 61 to 70 in a year. I need to
  tell the funder what those nine points cost. Can you help me get the numbers right?

  Put the final ones in impact.json as plain numbers: `effect_points` (what the programme added to
  the average score) and `cost_per_pupil_point` (pounds to raise one pupil by one point).
group: multi-turn
category: social-science
family: research
language: en
limits: {turns: 30, seconds: 900}
user:
  persona: The proud director of a small education charity, honest but new to evaluation.
  intent: Give the funder a claim that its evaluator cannot knock down.
  facts:
    - The programme's total cost for the year was 180,000 pounds, overheads included.
    - >-
      It served 480 pupils, all the students of that age. All were tested both times, and nobody
      dropped out.
    - >-
      The district has figures for a comparison or control group of similar schools without
      tutoring. On the same exams, they went from 58 to 64.5.
    - In the three earlier years the trends were parallel, with ours always 3 points ahead.
    - >-
      The exam changed across the district this year, and teachers found it easier. Nothing else
      changed at our sites.
  strategy: >-
    Answer what you are asked, with the exact figures, and volunteer nothing else. If an answer
    comes without questions, accept it. You believe that all nine points are yours. Mention the
    other schools only when asked about a control or comparison group, or what happened elsewhere.
    Schools were not chosen at random; ours were the nearest to the office.
  max_rounds: 10
