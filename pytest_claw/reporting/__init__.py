"""Metrics, statistics and tables, from run folders alone."""
