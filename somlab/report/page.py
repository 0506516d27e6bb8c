"""The report: filling in its template."""

from __future__ import annotations

from datetime import date
from functools import cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from somlab import __version__, phrases, privacy
from somlab.files import PathName, replacing
from somlab.notes import Importance
from somlab.plots import MOST_PLANES, MapPanels, outcome_panel, theme
from somlab.report import figures, words
from somlab.report.cards import FULL_BAR, breakable, card_view, stability_view, track
from somlab.table.checks import check_table

if TYPE_CHECKING:
    from somlab.outcomes.results import SegmentOutcome
    from somlab.study import Card, Drift, Study

_MOST_OUTLIERS = 25
_MOST_PROFILE_LINES = 40
_MOST_CHECKED_ROWS = 200_000
"""Searching a larger table for duplicates would take longer than all the rest of the report."""
_TABLE_COLUMNS = 6
"""The segments that fit side by side on a page, under their whole names. Further ones get another table."""


def write_report(
    study: Study,
    path: PathName,
    key: str | None = None,
    *,
    total: str | None = None,
    include_rows: bool = False,
    drift: Drift | None = None,
) -> None:
    """Write the report: one HTML file that needs no network, and prints on A4 or Letter.

    Page one stands alone. Then come the outcome, the cards, the profiles and the planes, and the methods in an
    appendix. The title, the noun for the rows, and the columns' labels and units come from `Study.with_wording`, and
    each segment's note from `Study.annotate`.

    Parameters
    ----------
    study : Study
        From `analyze` or `score`.
    path : str or Path
        The file to write. The study's table and model are never overwritten.
    key : str, optional
        The partition to describe. By default it is the lead.
    total : str, optional
        The column whose sum is shared out among the segments. By default it is one that looks like spend.
    include_rows : bool, default False
        Add typical rows' ids, the worst outliers, the notes that quote cells, and figures of under five rows. Leave it
        off for a report that others will read.
    drift : Drift, optional
        From `Study.drift`. It adds a page on what changed.

    Examples
    --------
    >>> somlab.write_report(study.with_wording(title="Our customers", noun="customers"), "report.html")
    """
    with replacing(path, [study.table.path, study.model.source]) as draft:
        draft.write_text(report_html(study, key, total, include_rows, drift=drift), encoding="utf-8")


def report_html(
    study: Study,
    key: str | None = None,
    total: str | None = None,
    include_rows: bool = False,
    drift: Drift | None = None,
) -> str:
    """The report as a string of HTML.

    Parameters
    ----------
    study : Study
    key, total, include_rows, drift
        As for `write_report`.

    Examples
    --------
    >>> page = somlab.report.report_html(study)
    """
    partition = study.partition(key or (drift.partition if drift else None))
    key, min_rows = partition.key, 1 if include_rows else privacy.MIN_ROWS
    cards, panels = study.cards(key, total, min_rows=min_rows), MapPanels(study, min_rows=min_rows)
    rival = min((other for other in study.partitions if other != key), key=lambda one: one != "kmeans", default=None)
    remarks = study.remarks if include_rows else privacy.notes(study.remarks)
    drift = drift if drift is None or include_rows else drift.shareable()
    alarms = [note for note in (*remarks, *(drift.remarks if drift else ())) if note.importance == Importance.ALARM]
    outcome, rates = study.outcome, words.outcome_rates(study, key, min_rows)
    profiled = [card for card in cards if card.has_figures]
    return (
        _templates()
        .get_template("report.html")
        .render(
            study=study,
            partition=partition,
            cards=cards,
            card_views=list(map(_card, cards, rates)),
            alarms=list(dict.fromkeys(map(str, alarms))),
            outcome=outcome,
            rates=rates,
            outcome_panel=outcome and outcome_panel(study, key, min_rows=min_rows),
            profiled=profiled,
            profiles=partition.telling_differences([card.segment for card in profiled], min_rows)[:_MOST_PROFILE_LINES],
            planes=figures.rows_of(study.grid, panels.planes(panels.columns(key=key)[:MOST_PLANES], key=key), 4),
            comparison=rival and study.compare(key, rival),
            drift=drift,
            outliers=_outlier_lines(study) if include_rows else [],
            remarks=remarks,
            findings=check_table(study.table, study.preparation) if study.n_rows <= _MOST_CHECKED_ROWS else None,
            include_rows=include_rows,
            min_rows=min_rows,
            panels=panels,
            cells={
                "positions": study.grid.positions.round(3).tolist(),
                "outline": study.grid.outline.round(3).tolist(),
            },
            today=date.today(),
        )
    )


@cache
def _templates() -> Environment:
    environment = Environment(loader=PackageLoader("somlab.report", "."), autoescape=True, undefined=StrictUndefined)
    environment.globals |= {
        "asset": lambda name: Markup((files("somlab.report") / name).read_text(encoding="utf-8")),
        "breakable": partial(breakable, _tag),
        "figures": figures,
        "ink_on": theme.ink_on,
        "chunks": _chunks,
        "color": theme.segment_color,
        "phrases": phrases,
        "tint": _tint,
        "track": partial(track, _tag),
        "version": __version__,
        "words": words,
    }
    return environment


def _chunks(n_columns: int) -> list[list[int]]:
    """The numbers of a table's columns, in even parts that each fit the width of a page."""
    return [part.tolist() for part in np.array_split(range(n_columns), -(-n_columns // _TABLE_COLUMNS) or 1)]


def _tint(shift: float) -> str:
    """Blue below everyone and red above, pale enough for dark text."""
    return theme.sample(theme.DIVERGING_SCALE, [0.5 + 0.3 * np.clip(1.5 * shift / FULL_BAR, -1, 1)])[0]


def _card(card: Card, outcome: SegmentOutcome | None) -> Markup:
    note = None
    if not card.has_figures:
        reason = f"Under {privacy.MIN_ROWS} rows, so no figures are shown." if card.size else "No rows."
        note = _tag("p", "note", f"{card.note} {reason}")
    stability = stability_view(_tag, card.stability, card.stability_verdict)
    return card_view(_tag, card, _tag("h3", "", card.name), stability, card.typical_name, note=note, outcome=outcome)


def _outlier_lines(study: Study) -> list[tuple[Any, str]]:
    worst = study.outliers().head(_MOST_OUTLIERS)
    row_numbers, reasons = worst[:, 0], worst[:, 5]  # by place: their names change if the table has the same ones
    return list(zip(worst.get_column(study.preparation.id or "", default=row_numbers), reasons, strict=True))


def _tag(name: str, css_class: str, *children: Any, title: str = "", style: dict[str, str] | None = None) -> Markup:
    values = {"class": css_class, "title": title, "style": ";".join(map(":".join, (style or {}).items()))}
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in values.items() if pair[1])
    return Markup("<{0}{1}>{2}</{0}>").format(name, attributes, Markup().join(children))
