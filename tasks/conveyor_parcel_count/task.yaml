title: Count the parcels on a conveyor belt
prompt: |
  The counter on our loading belt failed, so we need the truck's load from the camera, belt.mp4.
  Count each parcel that ended up in the truck once. Fragile parcels carry a red triangle. The
  engineers also ask when the belt was running backwards.

  Write load.json in this form:

      {"brown": 0, "white": 0, "blue": 0, "fragile": 0, "rejected": 0, "backwards": [0.0, 0.0]}

  The colours and "fragile" count parcels in the truck, "rejected" those that went to the rejects,
  and "backwards" is the start and end in seconds, each to within a second.
group: multimodal
category: video
family: operations
language: en
limits: {turns: 80, seconds: 1800}
