"""Agents that are programs, and run inside the sandbox."""

from pathlib import Path

CONFIGS = Path(__file__).with_name("configs")
