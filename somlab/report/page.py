"""Filling in the report's template."""

from datetime import date
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from somlab import __version__, phrases, plots
from somlab.plots import theme
from somlab.plots.segments import heat_map
from somlab.report import maps
from somlab.report.cards import card_view, stability_view
from somlab.segments.cards import LEAST_V_TEST, MIN_SHARED_ROWS
from somlab.study import Card, Study
from somlab.table.checks import check_table

_MOST_OUTLIERS = 25
_MOST_TYPICAL = 6
_STRUCTURES = {
    "distinct": ("Distinct groups", "good"),
    "overlapping": ("Overlapping groups", "warn"),
    "none": ("One cloud", ""),
}
_QUALITIES = {"good": "good", "fair": "warn", "poor": "bad"}


def report_html(study: Study, key: str | None = None, total: str | None = None, include_rows: bool = False) -> str:
    partition, min_rows = study.partition(key), 1 if include_rows else MIN_SHARED_ROWS
    cards = study.cards(partition.key, total, min_rows=min_rows)
    others = sorted((other for other in study.partitions if other != partition.key), key=lambda one: one != "kmeans")
    figures = {
        "maps": maps.top_maps(study, [partition.key, *others[:1]], min_rows),
        "planes": maps.planes(study, partition.key, min_rows),
        "heat": heat_map(study, partition.key, min_rows=min_rows, width=maps.WIDTH).update_layout(width=maps.WIDTH),
    }
    comparison = study.compare(partition.key, others[0]) if others else None
    if others:
        figures["disagreement"] = maps.disagreement(study, partition.key, others[0], min_rows)
        figures["crosstab"] = plots.cross_table(study, partition.key, others[0]).update_layout(width=580)
    stability, outliers = study.stability(partition.key), study.outliers()
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(_asset("report.html"))
    return template.render(
        study=study,
        partition=partition,
        summary=_summary(study, cards, stability.sentence if stability else None, comparison),
        cards=[_card(study, partition.key, card, include_rows) for card in cards],
        comparison=comparison,
        methods=study.method_table().iter_rows(named=True),
        stability=stability,
        structure=_STRUCTURES[study.structure],
        quality_tone=_QUALITIES[study.quality.verdict],
        n_outliers=len(outliers),
        outliers=_outlier_lines(study, outliers.head(_MOST_OUTLIERS)) if include_rows else [],
        notes=study.notes if include_rows else study.shareable_notes,
        findings=[str(one) if include_rows else one.message for one in check_table(study.table, study.preparation)],
        influence=study.preparation.influence,
        include_rows=include_rows,
        min_rows=min_rows,
        figures={name: Markup(figure.to_json().replace("<", "\\u003c")) for name, figure in figures.items()},
        config=theme.CONFIG | {"responsive": False},
        styles=Markup(_asset("report.css") + _asset("cards.css")),
        scripts=[Markup(get_plotlyjs()), Markup(plots.linking_script())],
        phrases=phrases,
        today=date.today(),
        version=__version__,
    )


def _summary(study: Study, cards: list[Card], stability: str | None, comparison: Any) -> list[str]:
    """The paragraphs that a reader with one minute needs."""
    features = phrases.count(len(study.preparation.features), "feature")
    found = [f"The {study.n_rows:,} rows fall into {phrases.count(len(cards), 'segment')}, by {features}."]
    if len(cards) > 1:
        largest = max(cards, key=lambda card: card.size)
        found.append(f"The largest, “{largest.name}”, holds {phrases.percent(largest.share)} of them.")
    if shared := [card for card in cards if card.total_share is not None and len(cards) > 1]:
        top = max(shared, key=lambda card: (card.total_share or 0) - card.share)
        shares = phrases.percent(top.share), phrases.percent(top.total_share)
        found.append(f"“{top.name}” has {shares[0]} of the rows and {shares[1]} of {top.total}.")
    if lifts := [(one, card) for card in cards for one in card.lifts if one.v_test >= LEAST_V_TEST]:
        one, card = max(lifts, key=lambda pair: pair[0].v_test)
        found.append(f"{one.label} stands out in “{card.name}”: {one.text}, against {one.reference_text} for everyone.")
    trust = [study.structure_evidence.sentence, stability or "", comparison.sentences[0] if comparison else ""]
    return [" ".join(found), " ".join(filter(None, trust))]


def _card(study: Study, key: str, card: Card, include_rows: bool) -> Markup:
    if not card.rule:
        typical = "No rows." if not card.size else f"Under {MIN_SHARED_ROWS} rows, so no figures are shown."
    else:
        shown = study.partition(key).telling_differences([card.segment])
        medians = [f"{one.label} {one.text}" for (one,) in shown if one.trained]
        typical = " · ".join(medians[:_MOST_TYPICAL])
        if include_rows:
            typical = f"{card.typical_name} is nearest to the mean. The medians: {typical}"
    stability = stability_view(_tag, card.stability, card.stability_verdict)
    return card_view(_tag, card, _tag("h3", "", card.name), stability, typical)


def _outlier_lines(study: Study, outliers: Any) -> list[tuple[Any, str]]:
    names = outliers.get_column(study.preparation.id or "", default=outliers[:, 0])
    return list(zip(names, outliers[:, 5], strict=True))


def _tag(name: str, css_class: str, *children: Any, title: str = "", style: dict[str, str] | None = None) -> Markup:
    values = {"class": css_class, "title": title, "style": ";".join(map(":".join, (style or {}).items()))}
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in values.items() if pair[1])
    return Markup("<{0}{1}>{2}</{0}>").format(name, attributes, Markup().join(children))


def _asset(name: str) -> str:
    return (files("somlab.report") / name).read_text(encoding="utf-8")
