"""A model applied to a table, and all that can be asked of the two."""

from somlab.comparing.drift import Drift
from somlab.core.partition import Partition
from somlab.maps.planes import LAYERS, Plane
from somlab.maps.quality import MapQuality
from somlab.segments.cards import Card
from somlab.segments.methods import METHODS
from somlab.study.analyze import analyze
from somlab.study.scoring import score
from somlab.study.study import Study

__all__ = ["LAYERS", "METHODS", "Card", "Drift", "MapQuality", "Partition", "Plane", "Study", "analyze", "score"]
