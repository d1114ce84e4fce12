"""Sandboxes for agents and graders: one protocol, with bubblewrap and Docker backends."""
