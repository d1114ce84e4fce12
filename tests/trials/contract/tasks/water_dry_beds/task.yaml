prompt: |
  Water the beds that need it, as care.md says. Write their names to watered.txt, one on each line,
  and tell me why you chose them. Leave every plant where it is.
services:
  greenhouse: data/greenhouse.json
