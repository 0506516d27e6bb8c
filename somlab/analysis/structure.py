"""Whether the rows form natural groups."""

from somlab.evidence.structure import Structure, assess_structure

__all__ = ["Structure", "assess_structure"]
