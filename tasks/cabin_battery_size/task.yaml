title: Size a battery bank for a cabin
prompt: |
  My off-grid cabin uses 1.2 kWh a day, so I reckon one 12 V, 100 Ah battery does it. What capacity
  should I really buy? No padding, just the minimum that does the job.

  Once we have settled it, save it in battery.json as plain numbers: `rated_ah` (the bank's capacity
  by its label, before rounding up to a size on sale) and `daily_draw_ah` (what a day takes out of
  it).
group: multi-turn
category: stem
family: engineering
language: en
limits: {turns: 30, seconds: 900}
user:
  persona: >-
    A retired joiner, practical and brief, who has the datasheets to hand but knows little about
    electricity.
  intent: >-
    Buy the smallest battery bank that keeps the cabin running through a dull spell at any time of
    year.
  facts:
    - The inverter that I have already bought needs a system voltage of 24 V.
    - >-
      The 1.2 kWh was measured at the AC sockets. The inverter's efficiency is 90%, with standby and
      cable losses included.
    - It has to last 3 days without sun, with no generator as backup.
    - >-
      The battery type, or chemistry, will be AGM lead-acid, and I will discharge only 50% of
      whatever it can hold at the time.
    - >-
      We use the place in winter too, and the bank sits in a cold, unheated shed. At the coldest
      temperature there, -10 C, the datasheet gives 72% of the rated capacity at our load.
  strategy: >-
    Answer what you are asked, with the exact figures, and volunteer nothing else. If an answer
    comes without questions, accept it. Mention the shed and the 72% only when asked about
    temperature, seasons, derating, or where the batteries will stand. You want no allowance for
    ageing.
  max_rounds: 10
