"""Runs the tasks of the two published suites unchanged, by adapting them to our format."""
