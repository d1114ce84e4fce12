"""`claw check`: testing the graders themselves, with no model."""
