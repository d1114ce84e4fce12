title: Cut a video to a storyboard
prompt: |
  Cut teaser.mp4 from rushes.mp4, following the director's storyboard.png. It shows the first and
  the last frame of each shot; find them to within a fifth of a second. Join the shots with plain
  cuts, keep the picture's size, and add nothing. There is no sound.
group: multimodal
category: code
family: marketing
language: en
limits: {turns: 80, seconds: 1800}
attachments: [storyboard.png]
requires: [ffmpeg]
