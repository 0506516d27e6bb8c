"""A model applied to a table, and all that can be asked of the two."""

from somlab.comparing.drift import Drift
from somlab.core.partition import Partition
from somlab.maps.planes import LAYERS, Plane
from somlab.maps.quality import MapQuality
from somlab.segments.cards import Card
from somlab.segments.limits import MOST_SEGMENTS
from somlab.segments.methods import METHODS
from somlab.study.api import analyze, resume, score
from somlab.study.study import Study

__all__ = [
    "LAYERS",
    "METHODS",
    "MOST_SEGMENTS",
    "Card",
    "Drift",
    "MapQuality",
    "Partition",
    "Plane",
    "Study",
    "analyze",
    "resume",
    "score",
]
