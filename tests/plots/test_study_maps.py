import html

import numpy as np
import polars as pl
import pytest

import somlab
from somlab import plots
from somlab.plots import theme
from somlab.study import LAYERS
from tests.plots.drawn import colors_at


@pytest.fixture(scope="module")
def study():
    return somlab.analyze(somlab.datasets.path("penguins"), k=3, describe=["Species", "Sex"], shape=(7, 10))


def texts(figure):
    written = [text for trace in figure.data if trace.mode == "text" for text in trace.text]
    return [html.unescape(text.removeprefix("<b>").removesuffix("</b>")) for text in written]


def panel_titles(figure):
    return [html.unescape(figure.data[panel["trace"]].name) for panel in figure.layout.meta["cells"]["panels"]]


def test_the_overview_has_the_three_maps_above_a_plane_for_each_column(study):
    figure = plots.overview(study)
    titles, tops = panel_titles(figure), [panel["y"] for panel in figure.layout.meta["cells"]["panels"]]
    assert titles[:3] == ["U-matrix", "Map segments", "k-means"]
    assert [title.partition(":")[0] for title in titles[3:]] == [plane.column for plane in study.planes()]
    assert tops[0] == tops[1] == tops[2] < min(tops[3:])


@pytest.mark.parametrize("key", ["som", "kmeans"])
def test_a_cell_of_one_segment_has_that_segments_color(study, key):
    partition = study.partition(key)
    labels = [set(partition.labels[study.cells == cell].tolist()) for cell in range(study.grid.n_cells)]
    pure = [cell for cell, found in enumerate(labels) if len(found) == 1]
    painted = colors_at(plots.partition(study, key).layout.images[0].source, study.grid.positions[pure])
    assert painted == [theme.segment_color(partition.colors[min(labels[cell])]) for cell in pure]


def test_a_plane_is_yellow_where_the_rows_are_high_and_its_hover_has_their_mean(study):
    name = next(column for column in study.table.frame.columns if "mass" in column.lower())
    means = study.table.frame.group_by(cell=pl.Series(study.cells)).agg(pl.col(name).mean()).drop_nulls().sort(name)
    (low, _), (high, mean) = means.row(0), means.row(-1)
    figure = plots.plane(study, name, source="rows")
    painted = colors_at(figure.layout.images[0].source, study.grid.positions[[low, high]])
    assert painted == [theme.PLANE_SCALE[0], theme.PLANE_SCALE[-1]]
    assert float(plots.plane(study, name).data[0].text[high].partition("mean ")[2][:-1]) == pytest.approx(mean, abs=0.5)


@pytest.mark.parametrize("name", LAYERS)
def test_every_layer_colors_every_cell(study, name):
    figure = plots.layer(study, name, dark=True)
    painted = colors_at(figure.layout.images[0].source, study.grid.positions + np.array([0.2, 0.01]))
    assert None not in painted and len(set(painted)) > 1
    assert LAYERS[name][0] in texts(figure)


def test_a_category_has_a_legend_and_noise_is_grey(study):
    assert all(level in " ".join(texts(plots.plane(study, "Species"))) for level in ("Gentoo", "Chinstrap"))
    cell = int(study.hits.argmax())
    noisy = study.with_partition("own", np.where(study.cells == cell, -1, study.labels()))
    source = plots.partition(noisy, "own").layout.images[0].source
    assert colors_at(source, study.grid.positions[[cell]]) == [theme.NOISE_COLOR]


def test_differences_point_the_way_that_the_rows_differ(study):
    figure = plots.differences(study, (study.table.frame["Species"] == "Gentoo").to_numpy(), most=20)
    effects = dict(zip(figure.layout.yaxis.ticktext, figure.data[0].x, strict=True))
    assert effects["Species: Gentoo"] > 0 > effects["Species: Chinstrap"]


def test_a_model_alone_shows_the_studys_u_matrix_and_segments(study):
    alone, whole = plots.model_overview(study.model), plots.overview(study)
    assert panel_titles(alone)[:2] == panel_titles(whole)[:2]
    for image in (0, 2):  # between them lies a colour bar
        painted = [colors_at(figure.layout.images[image].source, study.grid.positions) for figure in (alone, whole)]
        agreeing = np.equal(*painted) | (study.hits == 0)
        assert agreeing.all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (6, 1)])
def test_thin_maps_and_a_single_column_draw(shape):
    study = somlab.analyze(np.random.default_rng(0).normal(size=(50, 1)), k=1, shape=shape)
    figure = plots.overview(study)
    assert len(panel_titles(figure)) == 4
    assert "NaN" not in figure.to_json() and figure.layout.height < 1200
