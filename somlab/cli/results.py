"""What `segment` and `score` share: their checks, and the segments as they hand them over in the terminal."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from somlab.cli import console
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.phrases import listing, percent

if TYPE_CHECKING:
    import polars as pl

    from somlab.study import Study
    from somlab.table.blocks import ParquetBlocks


def blocks_of(file: Path, scheduler: str | None, is_log: bool) -> "Path | ParquetBlocks | None":
    """What to work through block by block, or None if the file is read whole."""
    from somlab.table.blocks import large_parquet

    if is_log and scheduler:
        wording = "A purchase log is summed up on this computer, so --scheduler is not used."
        console.show_notes([Note("scheduler", wording, importance=Importance.GUESS)])
    return None if is_log else file if scheduler else large_parquet(file)


def check_top(top: float | None, has_outcome: bool, in_blocks: bool) -> None:
    """Refuse now a contact list that could not be made after the work."""
    if top is None:
        return
    if not 0 < top <= 100:
        raise InputError(f"--top takes a percentage of the rows, such as 10, not {top:g}.")
    if not has_outcome:
        raise InputError("A contact list needs an outcome. Give `somlab segment` its column, such as --outcome churn.")
    if in_blocks:
        raise InputError("--top needs the table in memory. Leave it out, and sort the result by outcome_score.")


def show_found(study: "Study", sizes: "pl.DataFrame", top: float | None) -> None:
    """The lead's segments, why these, how far to trust them, and where the outcome is."""
    from somlab.report import trust_sentence

    stability, outcome = study.stability(), study.outcome
    _show_segments(sizes, study.noun, ({"Stability": stability.verdicts} if stability else {}) | _rates(study))
    console.say(trust_sentence(study))
    console.say(study.lead_reason, heading="Why these segments")
    console.say(study.k_reason, heading=f"Why {study.k}")
    says = sorted(study.preparation.influence.items(), key=lambda pair: -pair[1])
    console.say(listing(f"{study.columns[name].label} {percent(say)}" for name, say in says) + ".", heading="Most say")
    if outcome and outcome.guided:
        console.say(outcome.sentence, heading="Outcome")
        for spot in outcome.hot_spots:
            console.say(spot.sentence, heading=f"Hot spot, {spot.rule.text if spot.rule else spot.name}")
    _show_top(study, top)


def show_scored(study: "Study | None", sizes: "pl.DataFrame", noun: str, top: float | None) -> None:
    """`study` is None for a table that was never in memory whole."""
    _show_segments(sizes, noun, _rates(study) if study else {})
    if study:
        _show_top(study, top)


def _show_segments(sizes: "pl.DataFrame", noun: str, words: dict[str, Iterable[str]]) -> None:
    numbers, names, counts, shares = sizes
    figures = {noun.capitalize(): map("{:,}".format, counts), "Share": map(percent, shares)}
    console.show_table({"": numbers, "Segment": names, **figures, **words}, words=["Segment", *words])


def _rates(study: "Study") -> dict[str, Iterable[str]]:
    return {"Outcome": [one.headline for one in study.outcome.segments(study.partition())]} if study.outcome else {}


def _show_top(study: "Study", top: float | None) -> None:
    if top and study.outcome:
        console.say(study.outcome.top(top / 100).sentence, heading="Contact list")
