"""A model applied to a table, and all that can be asked of the two."""

from typing import TYPE_CHECKING

from somlab.core.partition import Partition
from somlab.lazy import lazy_names
from somlab.maps.planes import LAYERS, Plane
from somlab.maps.quality import MapQuality
from somlab.model.wording import MAX_NAME_LENGTH
from somlab.segments.limits import MOST_SEGMENTS
from somlab.segments.methods import METHODS
from somlab.study.api import analyze, prepare, resume, score
from somlab.study.remarks import LOST_NAMES
from somlab.study.scoring import read_for
from somlab.study.study import Study
from somlab.study.table_blocks import is_large

__all__ = [
    "LAYERS",
    "LOST_NAMES",
    "MAX_NAME_LENGTH",
    "METHODS",
    "MOST_SEGMENTS",
    "Card",
    "Drift",
    "MapQuality",
    "Partition",
    "Plane",
    "Study",
    "analyze",
    "is_large",
    "prepare",
    "read_for",
    "resume",
    "score",
]

if TYPE_CHECKING:
    from somlab.comparing.drift import Drift
    from somlab.segments.cards import Card
else:  # scoring needs neither
    __getattr__, _ = lazy_names(__name__, {"somlab.comparing.drift": ["Drift"], "somlab.segments.cards": ["Card"]})
