"""Rows placed on a map, and split into segments: what every question below `study` starts from."""
