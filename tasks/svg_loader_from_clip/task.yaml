title: Redraw an animation as an SVG, from a clip
prompt: |
  We have lost the source of our loading animation, and only have a recording, loader.mp4. Redraw
  it as loader.svg, 400 x 300, with the same shapes, colours, positions and timing. It starts as
  the recording does, and loops for ever. Positions should be right to about 10 pixels at any
  moment.

  Use vector shapes animated with SMIL or CSS, and embed no pictures or video.
group: multimodal
category: code
family: engineering
language: en
limits: {turns: 80, seconds: 1800}
