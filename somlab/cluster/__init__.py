"""Partitions of rows: k-means and its relatives, their seeding, and indices that judge them."""
