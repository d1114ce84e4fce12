"""Confinement: one protocol, several backends."""
