title: Find the cars that ran a red light
prompt: |
  Review junction.mp4 for red-light offences. A car offends if its front crosses the white stop
  line while the light is red. Crossing on amber is allowed, even if the light turns red before
  the car is clear.

  Write offences.csv with one row per offence and these columns:

  - plate: as on the car's roof
  - second: when its front crossed the line, in seconds from the start of the video
  - red_since: when that red light came on, also in seconds from the start

  The notices go out as you write them, so give both times to within 0.3 seconds.
group: multimodal
category: video
family: operations
language: en
limits: {turns: 80, seconds: 1800}
