"""A study in plain values, for programs that read summary.json. It holds no ids and no rows."""

import math
from typing import TYPE_CHECKING, Any

from somlab import __version__
from somlab.progress import Stages
from somlab.segments.cards import MIN_SHARED_ROWS, Card

if TYPE_CHECKING:
    from somlab.study.study import Study


def summarize(study: "Study", stages: Stages) -> dict[str, Any]:
    quality, preparation, keys = study.quality, study.preparation, list(study.partitions)
    partitions = {}
    for key, partition in study.partitions.items():
        study.stability(key, stages.begin(f"Testing stability: {partition.title}"))
        partitions[key] = {
            "title": partition.title,
            "segments": [_segment(card) for card in study.cards(key, min_rows=MIN_SHARED_ROWS)],
        }
    stages.begin("Looking for natural groups")
    structure = study.structure_evidence
    measures = ("quantization_error", "topographic_error", "kaski_lagus_error", "explained", "verdict", "sentence")
    summary = {
        "somlab": __version__,
        "table": study.table.name,
        "rows": len(study.cells),
        "features": preparation.features,
        "described": preparation.described,
        "notes": study.shareable_notes,
        "map": {"shape": study.grid.shape, "cell_shape": study.grid.cell_shape}
        | {name: getattr(quality, name) for name in measures},
        "k": study.k,
        "k_reason": study.k_reason,
        "structure": {"verdict": structure.verdict, "sentence": structure.sentence},
        "outliers": len(study.outliers()),
        "partitions": partitions,
        "comparisons": [study.compare(keys[0], other).to_dict() for other in keys[1:]],
    }
    return _without_nan(summary)


def _segment(card: Card) -> dict[str, Any]:
    def differences(name: str) -> list[dict[str, Any]]:
        return [
            {"column": one.label, "segment": one.text, "everyone": one.reference_text, "effect": one.effect}
            for one in getattr(card, name)
        ]

    rule = card.rule and {"text": card.rule.text, "precision": card.rule.precision, "recall": card.rule.recall}
    plain = {name: getattr(card, name) for name in ("segment", "name", "size", "share", "total", "total_share")}
    return (
        plain | {"stability": card.stability, "rule": rule} | {name: differences(name) for name in ("traits", "lifts")}
    )


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
