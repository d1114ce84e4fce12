title: Black out private details in a screen recording
prompt: |
  We want to publish tutorial.mp4, and our privacy officer has marked up one frame of it in
  markup.png. Make public.mp4 as she asks. Not a single frame may give away what she marked.

  Use solid black boxes that reach no more than about 10 pixels beyond the text, and that are up
  no more than half a second before or after it. Keep the size, length and frame rate.
group: multimodal
category: code
family: support
language: en
limits: {turns: 80, seconds: 1800}
attachments: [markup.png]
requires: [ffmpeg]
