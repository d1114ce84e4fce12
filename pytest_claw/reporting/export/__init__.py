"""Results and trajectories, written for other tools."""
