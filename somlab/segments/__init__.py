"""What are the segments? Their methods, edits, names, rules and cards."""
