"""A study in plain values, for programs that read summary.json. It holds no ids and no rows."""

import math
from typing import TYPE_CHECKING, Any

from somlab import __version__, privacy
from somlab.progress import ProgressCallback, Stages
from somlab.study.of_map import OfMap
from somlab.study.of_outcome import OfOutcome
from somlab.study.of_segments import OfSegments

if TYPE_CHECKING:
    from somlab.segments.cards import Card


class Summarizing(OfMap, OfOutcome, OfSegments):
    def summary(self, progress: ProgressCallback | None = None) -> dict[str, Any]:
        """The segments, the map's quality, the verdicts and the comparisons, as values that JSON can hold."""
        stages, partitions = Stages(progress), {}
        for key, partition in self.partitions.items():
            self.stability(key, stages.begin(f"Testing stability: {partition.title}"))
            cards = self.cards(key, min_rows=privacy.MIN_ROWS)
            partitions[key] = {"title": partition.title, "segments": list(map(_segment, cards))}
        stages.begin("Summing up")
        structure = self.structure_evidence
        measures = ("quantization_error", "topographic_error", "kaski_lagus_error", "explained", "verdict", "sentence")
        summary = {
            "somlab": __version__,
            "title": self.title,
            "table": self.table.name,
            "rows": self.n_rows,
            "features": self.preparation.features,
            "described": self.preparation.described,
            "notes": self.shareable_notes,
            "map": {"shape": self.grid.shape, "cell_shape": self.grid.cell_shape}
            | {name: getattr(self.quality, name) for name in measures},
            "k": self.k,
            "k_reason": self.k_reason,
            "lead": self.lead,
            "lead_reason": self.lead_reason,
            "structure": {"verdict": structure.verdict, "sentence": structure.sentence},
            "outcome": self.outcome and self.outcome.summary(self.partition()),
            "outliers": int(self.is_outlier.sum()),
            "partitions": partitions,
            "comparisons": [self.compare(self.lead, key).to_dict() for key in self.partitions if key != self.lead],
        }
        return _without_nan(summary)


def _segment(card: "Card") -> dict[str, Any]:
    def differences(name: str) -> list[dict[str, Any]]:
        return [
            {"column": one.label, "segment": one.text, "everyone": one.reference_text, "effect": one.effect}
            for one in getattr(card, name)
        ]

    rule = card.rule and {"text": card.rule.text, "precision": card.rule.precision, "recall": card.rule.recall}
    plain = {name: getattr(card, name) for name in ("segment", "name", "size", "share", "total", "total_share")}
    return (
        plain
        | {"note": card.note, "stability": card.stability, "rule": rule}
        | {name: differences(name) for name in ("traits", "lifts")}
    )


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
