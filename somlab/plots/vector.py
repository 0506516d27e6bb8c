"""A sheet of panels as flat SVG: paths and text alone, which any drawing program can open and edit."""

import html
from collections.abc import Iterator

from somlab.plots import theme
from somlab.plots.sheet import Sheet, Text

_LINE_HEIGHT = 1.3  # as plotly's
_BASELINE = 0.35  # below the middle of a line, in font sizes. Few programs know `dominant-baseline`.


def sheet_elements(sheet: Sheet) -> str:
    """The SVG elements of a sheet, in its pixels, to go inside an `<svg>`."""
    paper = f'<rect width="{sheet.width:.1f}" height="{sheet.height:.1f}" fill="{sheet.tone.paper}"/>'
    pictures = "".join(drawing.placed(*place) for drawing, *place in sheet.pictures)
    texts = "".join(element for text in sheet.texts for element in _text_elements(text))
    return f'{paper}{pictures}<g font-family="{html.escape(theme.FONT)}">{texts}</g>'


def _text_elements(text: Text) -> Iterator[str]:
    font = f'font-size="{text.size:g}" text-anchor="{text.anchor}"' + ' font-weight="bold"' * text.bold
    # The halo is a copy underneath, since not every program knows `paint-order`.
    rim = f'fill="{text.halo}" stroke="{text.halo}" stroke-width="4" stroke-linejoin="round" aria-hidden="true"'
    for paint in [rim] * bool(text.halo) + [f'fill="{text.color}"']:
        for place, line in enumerate(text.lines):
            y = text.y + text.size * (_LINE_HEIGHT * (place - (len(text.lines) - 1) / 2) + _BASELINE)
            words = html.escape("".join(letter for letter in line if letter >= " "), quote=False)
            yield f'<text x="{text.x:.1f}" y="{y:.1f}" {font} {paint}>{words}</text>'
