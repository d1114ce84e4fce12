"""One run, without pytest. `run.py` shows its steps in order."""
