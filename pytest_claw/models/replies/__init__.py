"""Reading what a server answers: replies, leftover markup and failures."""
