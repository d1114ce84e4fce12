"""Rubrics, the judge and the trial's score."""
