"""The twin in which the loan's last instalment was paid in May."""

HAS_CONFLICT = False
