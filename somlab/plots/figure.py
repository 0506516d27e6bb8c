"""The class of every figure: plotly's, but private, and able to save itself at a size for print."""

from __future__ import annotations

import base64
import io
import re
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import plotly.graph_objects as go

from somlab.errors import InputError
from somlab.files import PathName, replacing
from somlab.plots import svg
from somlab.plots.lettering import SMALL

_MM_PER_INCH, _POINTS_PER_INCH, _PIXELS_PER_INCH = 25.4, 72, 96
_PRINT_DPI = 600  # what journals ask of a picture with lines and text
_PDF_MARGINS_MM = 5.08  # left and right together. kaleido always adds them
_WIDTH, _HEIGHT = 960, 450  # for a figure that takes its size from the page
_NESTED_SVG = re.compile(r'<image [^>]*?href="data:image/svg\+xml;base64,([^"]*)"[^>]*>')


class Figure(go.Figure):
    """A plotly figure that never offers to upload itself, and whose SVG has no image nested in it."""

    def save(self, path: PathName, width_mm: float | None = None, font_pt: float = 8) -> None:
        """Save the figure for print.

        A map that you have not changed is laid out again for the width, and needs nothing else to be saved as SVG.
        All else needs Chrome and the `images` extra: `pip install somlab[images]`.

        Parameters
        ----------
        path : str or Path
            Its ending gives the format: .svg and .pdf are paths and text that a drawing program can edit, and
            .png has 600 dots an inch.
        width_mm : float, optional
            The width on paper. Journals want about 85 for one column, and 180 for two. By default, as on screen.
        font_pt : float, default 8
            The size of ordinary text, at `width_mm`.

        Examples
        --------
        >>> somlab.plots.u_matrix(som).save("u_matrix.svg", width_mm=85)
        """
        kind = Path(path).suffix.lower().removeprefix(".")
        if kind not in ("svg", "pdf", "png"):
            raise InputError(f"A figure is saved as .svg, .pdf or .png, not as {Path(path).name!r}.")
        if width_mm is None:
            pixels = self.layout.width or _WIDTH
            width_mm = pixels / _PIXELS_PER_INCH * _MM_PER_INCH
        elif 20 <= width_mm <= 1200 and 4 <= font_pt <= 40:
            drawn_mm = width_mm - _PDF_MARGINS_MM if kind == "pdf" else width_mm
            pixels = round(drawn_mm / _MM_PER_INCH * _POINTS_PER_INCH / font_pt * SMALL)
        else:
            raise InputError(f"width_mm goes from 20 to 1,200 and font_pt from 4 to 40, not {width_mm} and {font_pt}.")
        if kind == "pdf":
            content = _as_pdf(self._file("svg", pixels, width_mm), width_mm)
        else:
            content = self._file(kind, pixels, width_mm)
        with replacing(path) as draft:
            draft.write_bytes(content)

    def to_image(
        self,
        format: str | None = None,
        width: int | None = None,
        height: int | None = None,
        scale: float | None = None,
        validate: bool = True,
    ) -> bytes:
        """As plotly's, but with no request to the web."""
        kind = (format or "png").lower()
        size = width or self.layout.width or _WIDTH, height or self.layout.height or _HEIGHT
        content = _rendered(self.to_dict(), kind, *size, scale or 1)
        return flattened(content.decode()).encode() if kind == "svg" else content

    def write_image(
        self,
        file: Any,
        format: str | None = None,
        scale: float | None = None,
        width: int | None = None,
        height: int | None = None,
        validate: bool = True,
    ) -> None:
        """As plotly's, but with no request to the web. For a size on paper, use `save`."""
        path = Path(file) if isinstance(file, str | Path) else None
        content = self.to_image(format or (path.suffix[1:] if path else None), width, height, scale)
        (path.write_bytes if path else file.write)(content)

    def show(self, *args: Any, **kwargs: Any) -> Any:
        return super().show(*args, **_without_upload(kwargs))

    def to_html(self, *args: Any, **kwargs: Any) -> Any:
        return super().to_html(*args, **_without_upload(kwargs))

    def write_html(self, *args: Any, **kwargs: Any) -> Any:
        return super().write_html(*args, **_without_upload(kwargs))

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> Any:
        return super()._repr_mimebundle_(*args, **_without_upload(kwargs))

    def _ipython_display_(self) -> None:
        self.show()

    def _file(self, kind: str, pixels: int, width_mm: float) -> bytes:
        """An SVG or a PNG. A figure with a width of its own is scaled, and any other is `pixels` wide."""
        width, height = self.layout.width or pixels, self.layout.height or _HEIGHT
        if kind == "png":
            scale = width_mm / _MM_PER_INCH * _PRINT_DPI / width
            return _with_resolution(self.to_image("png", width, height, scale))
        markup = self.to_image("svg", width, height).decode()
        return svg.document(markup.partition(">")[2].rpartition("</svg>")[0], width, height, width_mm).encode()


def _rendered(figure: dict[str, Any], kind: str, width: float, height: float, scale: float = 1) -> bytes:
    """Plotly's own export cannot be kept from loading MathJax from the web, into a page that holds the data."""
    if find_spec("kaleido") is None:
        raise InputError("Saving this figure needs the images extra: pip install 'somlab[images]'.")
    options = {"format": kind, "width": width, "height": height, "scale": scale}
    return import_module("kaleido").calc_fig_sync(figure, opts=options, kopts={"mathjax": False})


def _as_pdf(document: bytes, width_mm: float) -> bytes:
    """kaleido shrinks a figure between its margins and cuts off what is then too tall, so leave room below."""
    _, _, across, down = map(float, ElementTree.fromstring(document).attrib["viewBox"].split())
    width, margins = (mm / _MM_PER_INCH * _PIXELS_PER_INCH for mm in (width_mm, _PDF_MARGINS_MM))
    height = width * down / across + margins * max(1 - down / across, 0) + 1
    image = {"source": svg.data_uri(document), "x": 0, "y": 1, "sizex": 1, "sizey": width * down / across / height}
    image |= {"sizing": "stretch"}
    hidden = {"visible": False}
    layout = {"images": [image], "margin": dict.fromkeys("lrtb", 0), "xaxis": hidden, "yaxis": hidden}
    return _rendered({"data": [], "layout": layout}, "pdf", width, height)


def flattened(markup: str) -> str:
    """An SVG from plotly, with the elements of each picture of cells in the place of its `<image>`."""

    def elements(image: re.Match[str]) -> str:
        place = dict(re.findall(r' (x|y|width|height)="([^"]*)"', image[0]))
        drawing = svg.Drawing.from_markup(base64.b64decode(image[1]).decode())
        return drawing.placed(*(float(place[name]) for name in ("x", "y", "width", "height"))) if drawing else image[0]

    return _NESTED_SVG.sub(elements, markup)


def _with_resolution(png: bytes) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.open(io.BytesIO(png)).save(file, "png", dpi=(_PRINT_DPI, _PRINT_DPI))
    return file.getvalue()


def _without_upload(kwargs: dict[str, Any]) -> dict[str, Any]:
    return {**kwargs, "config": {"showSendToCloud": False, "displaylogo": False, **(kwargs.get("config") or {})}}
