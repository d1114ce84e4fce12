title: Find who damaged the crates, in five minutes of camera footage
prompt: |
  Some crates in dock 2 were found cracked, and the insurer wants to know how it happened. The
  camera's recording is dock.mp4. Write damage.csv with one row for each cracked crate:

  - crate: its letter
  - forklift: the number of the forklift that hit it
  - second: when, in seconds from the start of the video, to within one second
  - clock: the camera's own clock at that moment, as HH:MM:SS

  If a crate was cracked before the recording began, leave the last three empty.
group: multimodal
category: video
family: operations
language: en
limits: {turns: 80, seconds: 1800}
