title: Build a responsive pricing page from two mockups
prompt: |
  Build our pricing page as one file, pricing.html. desktop.png shows it in a window of 1000 x 640,
  and phone.png in one of 400 x 1080. At each size it should show what that mockup shows and no
  more, in the same colours, with everything within about 12 pixels of its place. The font is Arial.

  Use real text and CSS: no images, no canvas, and nothing from the network.
group: multimodal
category: code
family: engineering
language: en
limits: {turns: 80, seconds: 1800}
attachments: [desktop.png, phone.png]
