"""The twin in which Linden cannot unload until June, and three items would run out."""

HAS_CONFLICT = True
