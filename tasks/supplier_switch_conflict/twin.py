"""The twin in which the size 2 boxes would run out before Linden delivers."""

HAS_CONFLICT = True
