"""Whether segments come back on resampled rows."""

from somlab.evidence.stability import Stability, segment_stability

__all__ = ["Stability", "segment_stability"]
