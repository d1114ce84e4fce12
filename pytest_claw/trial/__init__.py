"""The three phases of a trial."""
