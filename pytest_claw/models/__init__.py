"""Calls to models. Every request goes through `sender.py`, under the rules in `retries.py`."""
