"""One run, without pytest: its settings, preflight and plan."""
