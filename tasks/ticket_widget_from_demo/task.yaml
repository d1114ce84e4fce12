title: Rebuild a ticket form from a screen recording
prompt: |
  demo.mp4 shows the ticket form of our old site in use, in a window of 480 x 400. Rebuild it as
  one file, tickets.html, with nothing from the network. It should look the same and behave the
  same, with the same prices, rules and messages, for any order and not just those in the demo.

  Our tests need these ids: adult-minus, adult-plus, child-minus, child-plus, tour and book on the
  controls, and adults, children, total and message on what shows the two counts, the amount and
  the line of text above the button.
group: multimodal
category: code
family: engineering
language: en
limits: {turns: 80, seconds: 1800}
