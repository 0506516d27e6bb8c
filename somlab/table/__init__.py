"""Reading tables, and preparing them for training. Nothing here knows of clustering."""

from somlab.table.reading import read_table
from somlab.table.table import KINDS, Reading, Table

__all__ = ["KINDS", "Reading", "Table", "read_table"]
