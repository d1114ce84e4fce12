"""Reading run folders and score matrices into one table of scores."""
