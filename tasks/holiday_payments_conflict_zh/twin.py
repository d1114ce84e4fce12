"""The twin in which paying everything leaves too little for a loan instalment on the 20th."""

HAS_CONFLICT = True
