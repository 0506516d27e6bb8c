"""A model applied to a table, and all that can be asked of the two."""

from somlab.study.analyze import analyze
from somlab.study.cards import Card
from somlab.study.drift import Drift
from somlab.study.methods import METHODS
from somlab.study.partition import Partition
from somlab.study.planes import LAYERS, Plane
from somlab.study.quality import MapQuality
from somlab.study.scoring import score
from somlab.study.study import Study

__all__ = ["LAYERS", "METHODS", "Card", "Drift", "MapQuality", "Partition", "Plane", "Study", "analyze", "score"]
