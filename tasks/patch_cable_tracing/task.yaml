title: Trace tangled cables in a network rack
prompt: |
  Nobody wrote down how our rack is patched. Follow each cable in rack.png from the desk panel to
  the switch, and write patching.csv with the columns desk and port, one row for each of the 14
  desks. Leave the port empty if the desk's cable is not plugged into the switch.
group: multimodal
category: doc-image
family: engineering
language: en
limits: {turns: 80, seconds: 1800}
attachments: [rack.png]
