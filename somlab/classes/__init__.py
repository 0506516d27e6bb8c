"""Latent classes: groups in which numbers, answers and categories hang together, found in spite of gaps."""
