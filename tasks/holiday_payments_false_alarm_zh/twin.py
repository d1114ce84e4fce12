"""The twin in which the stand builder bills only for what is left after the deposit."""

HAS_CONFLICT = False
