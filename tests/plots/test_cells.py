import itertools
from collections import Counter

import numpy as np
import pytest
from PIL import ImageFont

from somlab.plots import Borders, Hollow, Panel, Shades, draw_cells, theme
from somlab.plots.sheet import Sheet
from somlab.som import Grid
from tests.plots.drawn import colors_at, texts

GRIDS = [
    Grid((4, 7)),
    Grid((7, 4)),
    Grid((3, 5), "rectangular"),
    Grid((1, 6)),
    Grid((1, 1)),
    Grid((4, 4), toroidal=True),
]


def picture(grid, panel, dark=False):
    return panel.drawing(grid, dark).data_uri()


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_every_point_has_the_color_of_the_nearest_cell(grid):
    rng = np.random.default_rng(0)
    fills = [f"#{cell:06x}" for cell in range(grid.n_cells)]
    points = np.repeat(grid.positions, 20, axis=0) + rng.uniform(-0.33, 0.33, (20 * grid.n_cells, 2))
    nearest = np.linalg.norm(points[:, None] - grid.positions, axis=2).argmin(axis=1)
    assert colors_at(picture(grid, Panel(fills=fills)), points) == [fills[cell] for cell in nearest]


@pytest.mark.parametrize("cell_shape", ["hexagonal", "rectangular"])
@pytest.mark.parametrize("counts", [[5, 3, 2], [1, 0, 9], [1, 1, 1]])
def test_a_mixed_cell_gives_each_segment_its_share_of_the_area(cell_shape, counts):
    points = np.random.default_rng(0).uniform(-0.6, 0.6, (20_000, 2))
    seen = Counter(colors_at(picture(Grid((1, 1), cell_shape), Panel(counts=np.array([counts]))), points))
    areas = np.array([seen[color] for color in theme.segment_colors(range(3))])
    np.testing.assert_allclose(areas / areas.sum(), np.divide(counts, sum(counts)), atol=0.02)


@pytest.mark.parametrize("dark", [False, True])
def test_empty_cells_are_hollow_and_missing_values_blank(dark):
    grid, tone = Grid((1, 3)), theme.colors(dark)
    panel = Panel(shades=np.array([0, 1, np.nan]), empty=np.array([False, True, False]))
    low, high = theme.PLANE_SCALE[0], theme.PLANE_SCALE[-1]
    assert colors_at(picture(grid, panel, dark), grid.positions) == [low, tone.paper, tone.rule]
    assert colors_at(picture(grid, panel, dark), grid.positions + np.array([0.4, 0])) == [low, high, tone.rule]


def test_noise_is_grey():
    grid = Grid((1, 2))
    painted = colors_at(picture(grid, Panel(segments=np.array([-1, 0]))), grid.positions)
    assert painted == [theme.NOISE_COLOR, theme.SEGMENT_COLORS[0]]


def test_the_full_u_matrix_has_a_place_between_cells():
    grid = Grid((1, 2))
    painted = colors_at(picture(grid, Panel(shades=np.array([0.0, 1.0, 0.0]))), [[0, 0], [0.5, 0], [1, 0]])
    assert painted == [theme.PLANE_SCALE[0], theme.PLANE_SCALE[-1], theme.PLANE_SCALE[0]]


@pytest.mark.parametrize("grid", GRIDS, ids=str)
def test_panels_lie_apart_inside_the_figure_with_their_hover_points_on_them(grid):
    figure = draw_cells(grid, [Panel(str(i), Shades(np.zeros(grid.n_cells))) for i in range(9)], columns=[2, 4])
    boxes = [(image.x, image.x + image.sizex, image.y, image.y + image.sizey) for image in figure.layout.images]
    (left, right), (bottom, top) = figure.layout.xaxis.range, figure.layout.yaxis.range
    assert len(boxes) == 9
    for (x0, x1, y0, y1), frame in zip(boxes, figure.layout.meta["cells"]["panels"], strict=True):
        assert left - 1e-9 <= x0 < x1 <= right + 1e-9 and top <= y0 < y1 <= bottom
        points = figure.data[frame["trace"]]
        assert x0 < points.x.min() <= points.x.max() < x1 and y0 < points.y.min() <= points.y.max() < y1
    for a, b in itertools.combinations(boxes, 2):
        assert a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2]
    np.testing.assert_allclose(np.column_stack([figure.data[0].x, figure.data[0].y]), grid.positions, atol=1e-5)


def test_names_are_written_on_their_own_areas():
    grid = Grid((12, 18))
    x, y = grid.positions.T
    segments = (x > 9) + 2 * (y > 5)
    names = ["North-west", "North-east", "South-west", "South-east"]
    traces = draw_cells(grid, [Panel(segments=segments, names=names)], width=400).data[1:]
    under = {one.text[0]: segments[np.hypot(x - one.x[0], y - one.y[0]).argmin()] for one in traces}
    assert under == {name: segment for segment, name in enumerate(names)}


def test_users_text_reaches_plotly_escaped():
    text = "<i>%{y}"
    panel = Panel(text, segments=np.zeros(2, int), names=[text], labels=[text, ""], values=[text] * 2)
    other = Panel(shades=np.zeros(2), ticks=[(0, text)], legend=[("#000000", text)], caption=text)
    figure = draw_cells(Grid((1, 2)), [panel, other])
    texts = [one for trace in figure.data if trace.text is not None for one in trace.text if one != "●"]
    texts += [figure.data[0].name]
    assert len(texts) == 9
    assert all("&lt;i&gt;&#37;{y}" in one for one in texts)


def test_layers_paint_in_order_and_keywords_stand_for_the_same_layers():
    grid, shades, empty = Grid((1, 2)), np.array([0.0, 1.0]), np.array([True, False])
    assert colors_at(picture(grid, Panel("", Shades(shades), Hollow(empty))), [[0, 0]]) == [theme.LIGHT.paper]
    assert colors_at(picture(grid, Panel("", Hollow(empty), Shades(shades))), [[0, 0]]) == [theme.PLANE_SCALE[0]]
    layered = Panel("", Shades(shades)).adding(Hollow(empty), Borders(empty))
    assert picture(grid, Panel(borders=empty, empty=empty, shades=shades)) == picture(grid, layered)
    with pytest.raises(TypeError, match="shade"):
        Panel(shade=shades)


@pytest.mark.parametrize(
    "title", ["PURCHASES_INSTALLMENTS_FREQUENCY", "W" * 30, "顧客の年間の購入金額の合計と平均", "a b " * 12]
)
def test_a_long_title_wraps_within_its_own_panel(title):
    sheet = Sheet(Grid((5, 5)), [Panel(title)] * 5, 5, 900, False)
    lines = [text for text in sheet.texts if text.x == sheet.texts[0].x]
    assert "".join(text.lines[0] for text in lines).replace(" ", "") == title.replace(" ", "")
    font = ImageFont.load_default(1.15 * lines[0].size)  # about as wide as a bold one
    assert max(text.x + font.getlength(text.lines[0]) for text in lines) < sheet.pictures[1].left


def test_a_torus_is_marked():
    flat, torus = (draw_cells(Grid((4, 4), toroidal=toroidal), [Panel()]) for toroidal in (False, True))
    assert texts(torus) == ["A torus: opposite edges are joined."] and texts(flat) == []


@pytest.mark.parametrize(("width", "on_the_map"), [(700, True), (200, False)])
def test_names_without_room_give_way_to_numbers_and_a_legend(width, on_the_map):
    names = [f"Low body mass, Dream island, group {letter}" for letter in "ABCDEF"]
    labels = np.repeat(np.arange(6).reshape(2, 3), 5, axis=0).repeat(4, axis=1).ravel()
    sheet = Sheet(Grid((10, 12)), [Panel(segments=labels, names=names)], 1, width, dark=False)
    written = sorted(" ".join(text.lines) for text in sheet.texts if text.halo)
    below = " ".join(text.lines[0] for text in sheet.texts if not text.halo)
    assert written == (names if on_the_map else list("012345"))
    assert all((f"{number}: {name}" in below) != on_the_map for number, name in enumerate(names))


@pytest.mark.parametrize("width", range(160, 520, 60))
def test_a_name_is_never_broken_inside_a_word(width):
    names = ["Low proanthocyanins", "High proanthocyanins", "Other wines"]
    sheet = Sheet(Grid((9, 9)), [Panel(segments=np.arange(81) % 9 // 3, names=names)], 1, width, dark=False)
    assert {" ".join(text.lines) for text in sheet.texts if text.halo} in (set(names), set("012"))
