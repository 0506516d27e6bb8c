"""Reading tables, and preparing them for training. Nothing here knows of clustering."""

from somlab.table.export import write_table
from somlab.table.preparation import Preparation
from somlab.table.reading import read_table
from somlab.table.reading.numbers import parse_number
from somlab.table.rfm import rfm
from somlab.table.table import KINDS, Reading, Table

__all__ = ["KINDS", "Preparation", "Reading", "Table", "parse_number", "read_table", "rfm", "write_table"]
