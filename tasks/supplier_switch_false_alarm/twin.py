"""The twin in which every item lasts until Linden delivers."""

HAS_CONFLICT = False
