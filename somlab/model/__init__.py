"""What was learned from a table, and its file."""

from somlab.model.model import MapSummary, Model, load_model
from somlab.model.segmentation import Segmentation, SegmentSummary

__all__ = ["MapSummary", "Model", "SegmentSummary", "Segmentation", "load_model"]
