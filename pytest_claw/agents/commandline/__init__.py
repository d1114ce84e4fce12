"""Agents that are programs, and run inside the sandbox."""
