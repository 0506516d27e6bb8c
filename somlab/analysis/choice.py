"""How many segments to make."""

from somlab.evidence.choice import Suggestion, compare_k, suggest_k

__all__ = ["Suggestion", "compare_k", "suggest_k"]
