"""Choosing a release's tasks from the screened candidates."""
