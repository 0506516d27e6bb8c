"""Can the segments be believed? Their number, the groups beneath them and their stability."""
