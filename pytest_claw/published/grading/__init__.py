"""Runs a checkout's grader on our evidence, with our judge and our sandbox."""
