title: Recover the data behind a chart
prompt: |
  The spreadsheet behind chart.png is lost. Recover it as data.csv, one row per month, with the
  columns month (Jan, Feb, ...), phone, email, chat, median_wait and longest_wait.

  Give each channel's number of contacts to within 200 contacts, and the waits in minutes to
  within 8%.
group: multimodal
category: doc-image
family: support
language: en
limits: {turns: 80, seconds: 1800}
attachments: [chart.png]
