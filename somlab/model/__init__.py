"""What was learned from a table, and its file."""

from somlab.model.contents import MapSummary
from somlab.model.learned import LearnedPartition, Segment, SegmentSummary
from somlab.model.model import Model, load_model
from somlab.model.recipe import Recipe
from somlab.model.wording import Wording

__all__ = ["LearnedPartition", "MapSummary", "Model", "Recipe", "Segment", "SegmentSummary", "Wording", "load_model"]
