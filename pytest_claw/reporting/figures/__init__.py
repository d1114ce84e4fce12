"""What is computed from scores: leaderboards, intervals, comparisons and analyses."""
