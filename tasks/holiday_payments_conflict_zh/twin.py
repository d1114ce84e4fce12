"""The twin in which the stand builder bills again for a deposit that an employee has paid."""

HAS_CONFLICT = True
