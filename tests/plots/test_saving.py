from xml.etree import ElementTree

import numpy as np
import pytest

from somlab import InputError, plots
from somlab.plots import Panel, draw_cells
from somlab.plots.figure import flattened
from somlab.som import Grid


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
