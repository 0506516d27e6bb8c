import io
import re
import shutil
from importlib.util import find_spec
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from somlab import InputError, plots
from somlab.plots import Panel, draw_cells
from somlab.plots.figure import flattened
from somlab.som import Grid

needs_chromium = pytest.mark.skipif(
    not (find_spec("kaleido") and shutil.which("chromium")), reason="needs the images extra and Chromium"
)


@pytest.mark.parametrize("width_mm", [85, 180])
def test_a_map_is_saved_as_paths_and_text_at_the_size_asked_for(study, tmp_path, width_mm):
    figure = plots.maps(study.rename(None, 0, "<b> & co"), "hits", [study.lead])
    figure.save(tmp_path / "map.svg", width_mm, font_pt=7)
    root = ElementTree.parse(tmp_path / "map.svg").getroot()
    tags = [element.tag.partition("}")[2] for element in root.iter()]
    assert tags.count("svg") == 1 and "image" not in tags and "path" in tags
    assert root.get("width") == f"{width_mm}.00mm"
    points_a_unit = width_mm / 25.4 * 72 / float(root.get("viewBox").split()[2])
    written = list(root.iterfind(".//{*}text"))
    assert min(float(text.get("font-size")) for text in written) * points_a_unit == pytest.approx(7, abs=0.05)
    assert any("<b>" in text.text for text in written)


def test_a_change_to_a_map_is_never_dropped_from_its_file(study, tmp_path, monkeypatch):
    monkeypatch.setattr("somlab.plots.figure.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"somlab\[images\]"):
        plots.u_matrix(study).add_scatter(x=[0], y=[0]).save(tmp_path / "map.svg")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "width_mm"), [("map.eps", 85), ("map.svg", 3.5), ("map.svg", float("nan"))])
def test_a_wrong_format_or_width_is_refused(study, tmp_path, name, width_mm):
    with pytest.raises(InputError):
        plots.u_matrix(study).save(tmp_path / name, width_mm)


def test_a_nested_picture_gives_way_to_its_paths_in_the_same_place():
    source = draw_cells(Grid((1, 1), "rectangular"), [Panel(fills=["#123456"])]).layout.images[0].source
    nested = f'<svg><image xmlns="x" xlink:href="{source}" x="10" y="20" width="260" height="130" opacity="1"/></svg>'
    group = ElementTree.fromstring(flattened(nested))[0]
    across, _, _, down, x, y = np.array(group.get("transform")[7:-1].split(), dtype=float)
    assert (across, down, x, y) == (2, 1, 140, 85) and group[0].get("fill") == "#123456"


@pytest.fixture
def red_cell():
    return draw_cells(Grid((1, 1), "rectangular"), [Panel("Red", fills=["#ff0000"])])


@needs_chromium
def test_a_pdf_is_as_wide_as_asked_and_has_no_pixels(red_cell, tmp_path):
    red_cell.save(tmp_path / "map.pdf", 85)
    content = (tmp_path / "map.pdf").read_bytes()
    points = float(re.search(rb"/MediaBox ?\[0 0 ([\d.]+)", content)[1])
    assert points / 72 * 25.4 == pytest.approx(85, abs=0.3)
    assert not re.search(rb"/Subtype ?/Image", content) and b"/Font" in content


@needs_chromium
def test_a_png_has_600_dots_an_inch_at_the_width_asked_for(red_cell, tmp_path):
    red_cell.save(tmp_path / "map.png", 50.8)
    picture = Image.open(tmp_path / "map.png").convert("RGB")
    assert picture.width == pytest.approx(1200, abs=1) and picture.info["dpi"] == pytest.approx((600, 600), abs=0.1)
    assert picture.getpixel((picture.width // 2, picture.height // 2)) == (255, 0, 0)


@needs_chromium
def test_a_changed_map_is_saved_with_its_change_and_no_nested_image(red_cell, tmp_path):
    red_cell.add_annotation(text="Look here").save(tmp_path / "map.svg", 85)
    root = ElementTree.parse(tmp_path / "map.svg").getroot()
    assert root.get("width") == "85.00mm" and root.find(".//{*}image") is None
    assert "Look here" in root.itertext() and root.find(".//{*}path[@fill='#ff0000']") is not None


def test_no_way_to_an_image_lets_kaleido_fetch_mathjax(red_cell, tmp_path, monkeypatch):
    asked = []

    def render(figure, opts, kopts, **_):
        asked.append((opts["format"], opts["width"], opts["scale"], kopts.get("mathjax")))
        return b"picture"

    monkeypatch.setattr(pytest.importorskip("kaleido"), "calc_fig_sync", render)
    assert red_cell.to_image() == b"picture"
    red_cell.write_image(tmp_path / "map.PDF", width=300)
    red_cell.write_image(stream := io.BytesIO(), "jpeg", 2, 500)
    assert asked == [("png", 960, 1, False), ("pdf", 300, 1, False), ("jpeg", 500, 2, False)]
    assert (tmp_path / "map.PDF").read_bytes() == stream.getvalue() == b"picture"
