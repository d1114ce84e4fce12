"""Builds a benchmark release: from demand signals, through candidates, to frozen tasks."""
