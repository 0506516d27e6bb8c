"""The overview and each card as a 16:9 picture for a slide. They are drawn without a browser or a network."""

from __future__ import annotations

import html
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from somlab import phrases, privacy
from somlab.errors import InputError
from somlab.files import PathName, replacing
from somlab.plots import MapPanels, Panel, theme
from somlab.plots.lettering import text_width, wrap
from somlab.plots.vector import sheet_elements
from somlab.report import figures, words
from somlab.report.cards import FULL_BAR

if TYPE_CHECKING:
    from somlab.study import Card, Study

_WIDTH, _HEIGHT, _MARGIN = 1280, 720, 56
_TEXT_RIGHT, _MAP_LEFT = 770, 810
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
    """The overview, and then each segment's card. `key` and `total` are as for `write_report`.

    Examples
    --------
    >>> overview, *cards = somlab.report.slides(study)
    >>> Path("overview.png").write_bytes(overview.png())
    """
    cards, panels = study.cards(key, total, min_rows=privacy.MIN_ROWS), MapPanels(study, min_rows=privacy.MIN_ROWS)
    overview = Slide("overview", _overview(study, key, cards, panels.partition(key)))
    return [overview, *(Slide(f"segment-{card.segment}", _card(study, key, card, panels)) for card in cards)]


def write_slides(
    study: Study, folder: PathName, key: str | None = None, *, total: str | None = None, format: str = "png"
) -> list[Path]:
    """Write `slides` into `folder` as "png" or "svg" files, such as overview.png, and give their paths."""
    if format not in ("png", "svg"):
        raise InputError(f"A slide's format is 'png' or 'svg', not {format!r}.")
    pictures = {Path(folder) / f"{slide.name}.{format}": slide for slide in slides(study, key, total)}
    for path, slide in pictures.items():
        with replacing(path) as draft:
            draft.write_bytes(slide.png() if format == "png" else slide.svg.encode())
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
        end: bool = False,
    ) -> float:
        """Text of up to `lines` lines in `room` pixels, set smaller if that keeps it whole. Gives where it ends."""
        fitting = (
            size * step for step in (1, 0.9, 0.8) if len(wrap(text, room, size * step, lines + 1, bold)) <= lines
        )
        size = next(fitting, 0.7 * size)
        style = f'font-size="{size:.1f}" fill="{color}"' + ' font-weight="bold"' * bold + ' text-anchor="end"' * end
        for line in wrap("".join(filter(str.isprintable, " ".join(text.split()))), room, size, lines, bold):
            self.parts.append(f'<text x="{x:.1f}" y="{top + size:.1f}" {style}>{html.escape(line)}</text>')
            top += 1.3 * size
        return top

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
        place = f"translate({_MAP_LEFT + (width - zoom * sheet.width) / 2:.1f} {top:.1f}) scale({zoom:.3f})"
        self.parts.append(f'<g transform="{place}">{sheet_elements(sheet)}</g>')

    def svg(self) -> str:
        size = f'width="{_WIDTH}" height="{_HEIGHT}" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
        start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{html.escape(theme.FONT)}">'
        return f"{start}{''.join(self.parts)}</svg>"


def _overview(study: Study, key: str | None, cards: list[Card], panel: Panel) -> str:
    canvas, full, bottom = _Canvas(), _WIDTH - 2 * _MARGIN, 630
    top = canvas.text(_MARGIN, 36, words.title(study), 36, full, bold=True)
    top = canvas.text(_MARGIN, top + 2, words.headline(study, cards), 19, full, 2, color=_MUTED) + 18
    canvas.map(study, panel.replace(caption=f"Similar {study.noun} sit close together."), top + 10, bottom)
    canvas.text(_MARGIN, bottom + 16, words.trust_sentence(study, key), 16, full, 2, color=_MUTED)

    shown = sorted(sorted(cards, key=lambda card: -card.share)[:_MOST_SEGMENTS], key=lambda card: card.segment)
    columns = (
        {
            f"Share of {study.noun}": [card.share for card in shown],
            f"Share of {shown[0].total_label}": [card.total_share for card in shown],
        }
        if shown
        else {}
    )
    columns = {title: shares for title, shares in columns.items() if any(share is not None for share in shares)}
    left = _TEXT_RIGHT - 140 * len(columns)
    canvas.text(
        _MARGIN, top + 14, "Segment" if len(shown) == len(cards) else f"The {len(shown)} largest", 14, 300, color=_MUTED
    )
    step = min((bottom - top - 40) / max(len(shown), 1), 92)
    is_roomy = step > 56
    for place, (title, shares) in enumerate(columns.items()):
        x = left + 140 * place + 12
        canvas.text(x, top + 14 * (text_width(title, 14) <= 128), title, 14, 128, 2, color=_MUTED)
        for line, (card, share) in enumerate(zip(shown, shares, strict=True)):
            middle = top + 40 + step * (line + 0.5)
            canvas.text(x + 52, middle - 12, phrases.percent(share), 18, 60, bold=True, end=True)
            canvas.track(x + 60, middle - 5, 68, share or 0, theme.segment_color(card.color))
    for line, card in enumerate(shown):
        y, room = top + 40 + step * line, left - _MARGIN - 24
        name_top = y + (step / 2 - 27 if is_roomy else step / 2 - 11)
        canvas.box(_MARGIN, y, _TEXT_RIGHT - _MARGIN, 1, _RULE)
        canvas.box(_MARGIN, y + 0.2 * step, 8, 0.6 * step, theme.segment_color(card.color))
        end = canvas.text(_MARGIN + 20, name_top, card.name, 19 if is_roomy else 16, room, bold=True)
        if is_roomy:
            canvas.text(_MARGIN + 20, end, words.portrait(card), 14, room, 1 + (step > 76), color=_MUTED)
    return canvas.svg()


def _card(study: Study, key: str | None, card: Card, panels: MapPanels) -> str:
    canvas, color, full = _Canvas(), theme.segment_color(card.color), _WIDTH - 2 * _MARGIN
    canvas.box(0, -4, _WIDTH, 14, color)
    top = canvas.text(_MARGIN, 36, card.name, 36, full, bold=True)
    top = canvas.text(_MARGIN, top + 2, card.note or words.title(study), 19, full, 2, color=_MUTED) + 14
    canvas.map(study, _highlighted(study, key, card, panels), top + 10, 620)

    shares = [(card.share, f"of {card.noun} ({card.size:,})"), (card.total_share, f"of {card.total_label}")]
    for place, (share, what) in enumerate((share, what) for share, what in shares if share is not None):
        x = _MARGIN + 245 * place
        canvas.text(x, top, phrases.percent(share), 38, 220, bold=True)
        canvas.text(x, top + 48, what, 16, 220, color=_MUTED)
        canvas.track(x, top + 74, 220, share, color)

    top, lines = top + 108, [*card.traits, *card.lifts][:7]
    for x, title in ((_MARGIN, "Sets it apart"), (650, "Here"), (_TEXT_RIGHT, "All")) if lines else ():
        canvas.text(x, top, title, 14, 200, color=_MUTED, end=x != _MARGIN)
    step = min((590 - top) / max(len(lines), 1), 52)
    for line, one in enumerate(lines):
        y, (remark, own, everyones) = top + 24 + step * line, words.figures(one)
        middle, length = y + step / 2, 55 * min(abs(one.shift) / FULL_BAR, 1)
        canvas.box(_MARGIN, y, _TEXT_RIGHT - _MARGIN, 1, _RULE)
        canvas.text(_MARGIN, middle - 12, f"{one.label} ({remark})" if remark else one.label, 18, 355)
        canvas.box(475, middle - 11, 1, 22, _RULE)
        canvas.box(475 - length * (one.shift < 0), middle - 6, length, 12, _ABOVE if one.shift > 0 else _BELOW)
        canvas.text(650, middle - 12, own, 18, 115, bold=True, end=True)
        canvas.text(_TEXT_RIGHT, middle - 12, everyones, 18, 112, color=_MUTED, end=True)

    if card.rule and card.rule.conditions:
        canvas.text(_MARGIN, 634, f"Rule: {card.rule.text}", 17, full, bold=True)
    remarks = [words.rule_score(card)] if card.rule and card.rule.conditions else []
    remarks += [f"Stability: {card.stability_verdict}."] * bool(card.stability_verdict)
    remarks += [f"Values: {phrases.known(card.known)}; shares leave out gaps."] * (card.known < words.MOSTLY_KNOWN)
    canvas.text(_MARGIN, 660, " ".join(remarks) if card.rule else "Too few rows for figures.", 15, full, color=_MUTED)
    return canvas.svg()


def _highlighted(study: Study, key: str | None, card: Card, panels: MapPanels) -> Panel:
    """The map with one segment in its colour, and the others in grey."""
    partition = study.partition(key)
    slots = [slot if segment == card.segment else -1 for segment, slot in enumerate(partition.colors)]
    return panels.partition(key, slots).replace(caption="")
