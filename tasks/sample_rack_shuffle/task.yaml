title: Follow six identical tubes through a shuffle
prompt: |
  Our lab robot capped six samples and moved them around, and then lost its log. The caps hide the
  labels, but rack.mp4 shows the whole run. Rebuild the log as rack.json:

      {"swaps": [[1, 2], [3, 5]], "abandoned": [[4, 6]], "final": ["A", "B", "C", "D", "E", "F"]}

  "swaps" lists, in order, the pairs of slots whose tubes changed places. "abandoned" lists, in
  order, the pairs whose tubes were lifted but went back to their own slots. "final" gives the
  sample in each slot at the end, from slot 1 to slot 6.
group: multimodal
category: video
family: research
language: en
limits: {turns: 80, seconds: 1800}
