"""The overview and each card as a 16:9 picture for a slide. They are drawn without a browser or a network."""

from __future__ import annotations

import html
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from somlab import phrases, privacy
from somlab.errors import InputError
from somlab.files import PathName, write_together
from somlab.plots import MapPanels, Panel, theme
from somlab.plots.lettering import wrap
from somlab.plots.vector import sheet_elements
from somlab.report import figures, words
from somlab.report.cards import FULL_BAR

if TYPE_CHECKING:
    from somlab.core.contrast import Difference
    from somlab.outcomes.results import SegmentOutcome
    from somlab.study import Card, Study

_WIDTH, _HEIGHT, _MARGIN = 1280, 720, 56
_FULL, _TEXT_RIGHT, _MAP_LEFT, _BOTTOM = _WIDTH - 2 * _MARGIN, 770, 810, 626
_MAP_ZOOM = 1.15
"""A map's lettering is made for reading close up."""
_MOST_SEGMENTS = 16
"""More lines could not be read across a room. The overview then shows the largest segments."""
_LINUX_FONTS = '"Noto Sans", "Liberation Sans", "DejaVu Sans"'
_INK, _MUTED, _RULE = theme.LIGHT.ink, theme.LIGHT.muted, theme.LIGHT.rule
_ABOVE, _BELOW = "#d0694a", "#4a86c5"


@dataclass(frozen=True, repr=False)
class Slide:
    """A 16:9 picture. It follows the report's rules for sharing."""

    name: str
    """For its file: "overview", "segment-0", "segment-1" and so on."""
    svg: str

    def png(self, width: int = 1920) -> bytes:
        """The picture as a PNG of `width` pixels, lettered in this computer's fonts."""
        from resvg_py import svg_to_bytes

        # A browser knows which font "sans-serif" is, and resvg does not.
        svg = self.svg.replace(html.escape(theme.FONT), html.escape(f"{theme.FONT}, {_LINUX_FONTS}"))
        return bytes(svg_to_bytes(svg_string=svg, width=width))

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"<Slide {self.name}>"


def slides(study: Study, key: str | None = None, total: str | None = None) -> list[Slide]:
    """The overview, and then each segment's card.

    Parameters
    ----------
    study : Study
    key : str, optional
        The partition to describe. By default it is the lead.
    total : str, optional
        The column whose sum is shared out among the segments, as for `write_report`.

    Examples
    --------
    >>> overview, *cards = somlab.report.slides(study)
    >>> Path("overview.png").write_bytes(overview.png())
    """
    cards, panels = study.cards(key, total, min_rows=privacy.MIN_ROWS), MapPanels(study, min_rows=privacy.MIN_ROWS)
    rates = words.outcome_rates(study, key, privacy.MIN_ROWS)
    found = [Slide("overview", _overview(study, key, cards, rates, panels.partition(key)))]
    for card, rate in zip(cards, rates, strict=True):
        found.append(Slide(f"segment-{card.segment}", _card(study, card, rate, _highlighted(card, panels, key))))
    return found


def write_slides(
    study: Study, folder: PathName, key: str | None = None, *, total: str | None = None, format: str = "png"
) -> list[Path]:
    """Write `slides` into `folder` as files, such as overview.png, and give their paths.

    Parameters
    ----------
    study : Study
    folder : str or Path
    key : str, optional
        The partition to describe. By default it is the lead.
    total : str, optional
        The column whose sum is shared out among the segments, as for `write_report`.
    format : {"png", "svg"}, default "png"

    Examples
    --------
    >>> paths = somlab.report.write_slides(study, "slides", format="svg")
    """
    if format not in ("png", "svg"):
        raise InputError(f"A slide's format is 'png' or 'svg', not {format!r}.")
    pictures = {Path(folder) / f"{slide.name}.{format}": slide for slide in slides(study, key, total)}
    contents = {path: slide.png() if format == "png" else slide.svg.encode() for path, slide in pictures.items()}
    write_together({path: partial(Path.write_bytes, data=content) for path, content in contents.items()})
    return list(pictures)


class _Canvas:
    def __init__(self) -> None:
        self.parts = [f'<rect width="{_WIDTH}" height="{_HEIGHT}" fill="{theme.LIGHT.paper}"/>']

    def text(
        self,
        x: float,
        top: float,
        text: str,
        size: float,
        room: float,
        lines: int = 1,
        *,
        color: str = _INK,
        bold: bool = False,
        anchor: str = "start",
    ) -> float:
        """Text of up to `lines` lines in `room` pixels, set smaller if that keeps it whole. Gives where it ends."""
        fitting = (
            size * step for step in (1, 0.9, 0.8) if len(wrap(text, room, size * step, lines + 1, bold)) <= lines
        )
        size = next(fitting, 0.7 * size)
        style = f'font-size="{size:.1f}" fill="{color}" text-anchor="{anchor}"' + ' font-weight="bold"' * bold
        for line in wrap("".join(filter(str.isprintable, " ".join(text.split()))), room, size, lines, bold):
            self.parts.append(f'<text x="{x:.1f}" y="{top + size:.1f}" {style}>{html.escape(line)}</text>')
            top += 1.3 * size
        return top

    def heading(self, title: str, subtitle: str) -> float:
        top = self.text(_MARGIN, 36, title, 36, _FULL, bold=True)
        return self.text(_MARGIN, top + 2, subtitle, 19, _FULL, 2, color=_MUTED) + 18

    def box(self, x: float, y: float, width: float, height: float, color: str) -> None:
        place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
        self.parts.append(f'<rect {place} rx="{min(height / 2, 3):.1f}" fill="{color}"/>')

    def track(self, x: float, y: float, width: float, share: float, color: str) -> None:
        self.box(x, y, width, 10, _RULE)
        self.box(x, y, width * min(max(share, 0), 1), 10, color)

    def map(self, study: Study, panel: Panel, top: float, bottom: float) -> None:
        width, height = _WIDTH - _MARGIN - _MAP_LEFT, bottom - top
        sheet = figures.fitted(study.grid, [panel.replace(title="")], width / _MAP_ZOOM, height / _MAP_ZOOM - 40)
        zoom = min(_MAP_ZOOM, height / sheet.height)
        x, y = _MAP_LEFT + (width - zoom * sheet.width) / 2, top + (height - zoom * sheet.height) / 2
        self.parts.append(f'<g transform="translate({x:.1f} {y:.1f}) scale({zoom:.3f})">{sheet_elements(sheet)}</g>')

    def svg(self) -> str:
        size = f'width="{_WIDTH}" height="{_HEIGHT}" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
        start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{html.escape(theme.FONT)}">'
        return f"{start}{''.join(self.parts)}</svg>"


def _overview(study: Study, key: str | None, cards: list[Card], rates: words.Rates, panel: Panel) -> str:
    canvas = _Canvas()
    top = canvas.heading(words.title(study), words.headline(study, cards, rates))
    canvas.map(study, panel.replace(caption=f"Similar {study.noun} sit close together."), top, _BOTTOM)
    canvas.text(_MARGIN, _BOTTOM + 16, words.trust_sentence(study, key), 16, _FULL, 2, color=_MUTED)

    shown = sorted(sorted(cards, key=lambda card: -card.share)[:_MOST_SEGMENTS], key=lambda card: card.segment)
    measures, column = words.measures(study, cards, rates), 116
    left, first = _TEXT_RIGHT - column * len(measures) + 12, top + 42
    step, room = min((_BOTTOM - first) / max(len(shown), 1), 150), left - _MARGIN - 48
    corner = "Segment" if len(shown) == len(cards) else f"The {len(shown)} largest"
    canvas.text(_MARGIN, top + 18, corner, 14, room, color=_MUTED)
    for place, measure in enumerate(measures):
        canvas.text(left + column * place, top, measure.title, 14, column - 12, 2, color=_MUTED)
    # Names take two lines from 50 pixels up, and there is room for a portrait from 80.
    n_lines, size = 1 + (step >= 50), 21 if step >= 120 else 16
    for line, card in enumerate(shown):
        y, color = first + step * line, theme.segment_color(card.color)
        start = y + (step / 10 if step >= 80 else step / 2 - 11 - 6 * (step >= 50))
        canvas.box(_MARGIN, y, _TEXT_RIGHT - _MARGIN, 1, _RULE)
        canvas.box(_MARGIN, start + size / 2 - 8, 28, 22, color)
        canvas.text(
            _MARGIN + 14,
            start + size / 2 - 6,
            str(card.segment),
            14,
            28,
            color=theme.ink_on(color),
            bold=True,
            anchor="middle",
        )
        end = canvas.text(_MARGIN + 38, start, card.name, size, room, n_lines, bold=True)
        if step >= 80:
            canvas.text(
                _MARGIN + 38,
                end + 2,
                card.portrait,
                15,
                _TEXT_RIGHT - _MARGIN - 38,
                max(int((y + step - end - 6) / 19), 1),
                color=_MUTED,
            )
        for place, measure in enumerate(measures):
            x = left + column * place
            canvas.text(x + 56, start, measure.texts[card.segment], size, 64, bold=True, anchor="end")
            canvas.track(x + 62, start + size / 2 - 2, 42, measure.bars[card.segment] or 0, color)
    return canvas.svg()


def _card(study: Study, card: Card, rate: SegmentOutcome | None, panel: Panel) -> str:
    canvas, color = _Canvas(), theme.segment_color(card.color)
    canvas.box(0, -4, _WIDTH, 14, color)
    top = canvas.heading(card.name, card.note or words.title(study))
    canvas.map(study, panel, top, _BOTTOM)

    shares = [(card.share, f"of {card.noun} ({card.size:,})"), (card.total_share, f"of {card.total_label}")]
    for x, (share, what) in zip((_MARGIN, _MARGIN + 245), shares, strict=True):
        if share is not None:
            canvas.text(x, top - 6, phrases.percent(share), 38, 220, bold=True)
            canvas.text(x, top + 42, what, 16, 220, color=_MUTED)
            canvas.track(x, top + 68, 220, share, color)
    top += 96
    if rate and rate.rate is not None:
        top = canvas.text(_MARGIN, top - 4, rate.headline, 22, _TEXT_RIGHT - _MARGIN, bold=True)
        top = canvas.text(_MARGIN, top, rate.detail, 16, _TEXT_RIGHT - _MARGIN, color=_MUTED) + 12
    _differences(canvas, [*card.traits, *card.lifts][:7], top)

    remarks = [f"Stability: {card.stability_verdict}."] * bool(card.stability_verdict)
    remarks += [f"Values: {phrases.known(card.known)}; shares leave out gaps."] * (card.known < words.MOSTLY_KNOWN)
    if card.rule and card.rule.conditions:
        canvas.text(_MARGIN, _BOTTOM + 12, f"Rule: {card.rule.text}", 17, _FULL, bold=True)
        remarks.insert(0, words.rule_score(card))
    canvas.text(
        _MARGIN,
        _BOTTOM + 38,
        " ".join(remarks) if card.has_figures else "Too few rows for figures.",
        15,
        _FULL,
        color=_MUTED,
    )
    return canvas.svg()


def _differences(canvas: _Canvas, lines: list[Difference], top: float) -> None:
    axis, here = 475, 650
    for x, title, anchor in ((_MARGIN, "Sets it apart", "start"), (here, "Here", "end"), (_TEXT_RIGHT, "All", "end")):
        canvas.text(x, top, title if lines else "", 14, 200, color=_MUTED, anchor=anchor)
    step = min((_BOTTOM - top - 24) / max(len(lines), 1), 68)
    for line, one in enumerate(lines):
        y, statistic, (own, everyones) = top + 24 + step * line, words.statistic(one), one.figures
        middle, length = y + step / 2, 55 * min(abs(one.shift) / FULL_BAR, 1)
        canvas.box(_MARGIN, y, _TEXT_RIGHT - _MARGIN, 1, _RULE)
        canvas.text(_MARGIN, middle - 12, f"{one.label} ({statistic})" if statistic else one.label, 18, 355)
        canvas.box(axis, middle - 11, 1, 22, _RULE)
        canvas.box(axis - length * (one.shift < 0), middle - 6, length, 12, _ABOVE if one.shift > 0 else _BELOW)
        canvas.text(here, middle - 12, own, 18, 115, bold=True, anchor="end")
        canvas.text(_TEXT_RIGHT, middle - 12, everyones, 18, 112, color=_MUTED, anchor="end")


def _highlighted(card: Card, panels: MapPanels, key: str | None) -> Panel:
    """The map with one segment in its colour, and the others in grey."""
    n_segments = panels.study.partition(key).n_segments
    panel = panels.partition(key, [card.color if segment == card.segment else -1 for segment in range(n_segments)])
    return figures.lettered(panel, ()).replace(caption="Its place on the map.")
