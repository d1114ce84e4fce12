"""Agents, and the environment that they work in."""
