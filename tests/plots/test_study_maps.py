import re

import numpy as np
import polars as pl
import pytest

import somlab
from somlab import plots
from somlab.plots import theme
from somlab.study import LAYERS
from tests.plots.drawn import colors_at, panel_titles, texts


@pytest.fixture(scope="module")
def study():
    return somlab.analyze(somlab.datasets.path("penguins"), k=3, describe=["Species", "Sex"], shape=(7, 10), lead="som")


def test_the_overview_has_the_three_maps_above_a_plane_for_each_column(study):
    figure = plots.overview(study)
    titles, tops = panel_titles(figure), [panel["y"] for panel in figure.layout.meta["cells"]["panels"]]
    assert [title.removeprefix("★ ") for title in titles[:3]] == ["U-matrix", "Map segments", "k-means"]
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
    effects = dict(
        zip([text.partition(" <")[0] for text in figure.layout.yaxis.ticktext], figure.data[0].x, strict=True)
    )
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


def test_the_lead_has_a_star_and_joins_the_other_two_if_it_is_a_third(study):
    assert panel_titles(plots.maps(study.with_lead("kmeans"))) == ["U-matrix", "Map segments", "★ k-means"]
    third = study.with_method("fcm").with_lead("fcm")
    assert panel_titles(plots.maps(third))[1:] == ["Map segments", "k-means", f"★ {third.partition('fcm').title}"]
    assert plots.partition(third).to_json() == plots.partition(third, "fcm").to_json()


def test_the_large_picture_has_the_borders_that_were_asked_for(study):
    halves = study.with_partition("halves", study.cells // 10 < 3)
    for key in ("som", "halves"):
        borders = plots.MapPanels(halves).layer("hits", key).layers[-1].labels
        filled = halves.hits > 0
        assert (borders[halves.cells] == halves.labels(key)).all() and len(set(borders[filled])) > 1
    assert (
        plots.maps(halves, "hits", borders="som").layout.images[0]
        != plots.maps(halves, "hits", borders="halves").layout.images[0]
    )


def test_labels_units_and_the_noun_are_in_the_figures(study):
    name = next(column for column in study.columns if "mass" in column.lower())
    worded = study.with_wording(noun="penguins", labels={name: "Weight"}, units={name: "g"})
    written = texts(plots.plane(worded, name, source="rows"))
    assert "Weight" in written and sum(text.endswith(" g") for text in written) == 3
    assert "The mean of each cell's own penguins." in written
    for draw in (
        plots.overview,
        plots.heat_map,
        plots.glyphs,
        plots.flow,
        plots.cross_table,
        plots.pulls,
        plots.tree_cut,
    ):
        text = draw(worded).to_json()
        assert name not in text and " rows" not in text, draw


def test_a_plane_of_answers_reads_in_their_words():
    answers = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    steps = np.random.default_rng(0).integers(5, size=300)
    survey = somlab.analyze(pl.DataFrame({"likes": np.take(answers, steps), "age": 20.0 + 9 * steps}), k=2)
    plane = survey.plane("likes")
    assert plane.ticks == tuple((pytest.approx(step / 4), answer) for step, answer in enumerate(answers))
    assert [plane.row_texts[cell] for cell in survey.cells] == np.take(answers, steps).tolist()


@pytest.fixture(scope="module")
def weighted():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({name: rng.normal(size=300) for name in "xyz"} | {"weight": rng.integers(1, 9, 300)})
    frame = frame.with_columns(kind=pl.Series(rng.choice(["a", "b"], 300)))
    blank = pl.DataFrame({"weight": [3, 5], "kind": ["a", "b"]})
    return somlab.analyze(
        pl.concat([frame, blank], how="diagonal"), k=3, row_weights="weight", describe=["kind"], shape=(4, 5)
    )


def test_planes_count_rows_by_their_weights(weighted):
    own = weighted.table.frame.filter(weighted.cells == weighted.hits.argmax())
    mean, share = (np.average(values, weights=own["weight"]) for values in (own["x"], own["kind"] == "a"))
    assert weighted.plane("x", "rows").values[weighted.hits.argmax()] == pytest.approx(mean)
    assert weighted.plane("kind", "rows", "a").values[weighted.hits.argmax()] == pytest.approx(share)


def test_rows_without_a_cell_are_in_no_figure(weighted):
    assert weighted.cells[-2:].tolist() == [-1, -1]
    assert np.nansum(weighted.layer("hits").values) == 300
    assert all(
        np.isfinite(weighted.layer(name).shades[weighted.hits > 0]).all() for name in ("error", "folds", "density")
    )
    placed = weighted.matrix[:-2], weighted.row_weights[:-2]
    misses = np.average((placed[0] - weighted.som.prototypes_[weighted.cells[:-2]]) ** 2, 0, placed[1]).sum()
    assert weighted.quality.explained == pytest.approx(
        1 - misses / np.cov(placed[0].T, aweights=placed[1], ddof=0).trace()
    )
    assert sum(len(trace.x) for trace in plots.scatter(weighted).data if trace.name == "rows") == 2 * 300
    for draw in (
        plots.overview,
        plots.comparison,
        plots.tree_cut,
        plots.dendrogram,
        plots.cell_shapes,
        plots.silhouettes,
    ):
        assert "NaN" not in re.sub(r'(base64,|"bdata":")[^"]*', "", draw(weighted).to_json())  # base64 may spell it


def test_a_figure_above_everyones_is_never_blue_and_its_statistic_is_named():
    # The first group has the higher median, and the second the higher mean.
    spend = np.r_[np.full(60, 12.0), np.zeros(40), np.full(60, 9.0), np.full(40, 30.0)] + np.linspace(0, 0.5, 200)
    frame = pl.DataFrame({"spend": spend, "x": np.linspace(0, 1, 200)})
    study = somlab.analyze(frame, k=2, scaling="standard").with_partition("own", np.arange(200) // 100)
    figure = plots.heat_map(study, "own")
    line = next(place for place, label in enumerate(figure.layout.yaxis.ticktext) if label.startswith("spend"))
    *own, everyone = (float(text.split()[-1]) for text in figure.data[0].text[line])
    assert np.sign(figure.data[0].z[line][:2]).tolist() == np.sign(np.subtract(own, everyone)).tolist()
    statistic = getattr(np, figure.layout.yaxis.ticktext[line].split(">")[1].partition("<")[0])
    assert own == pytest.approx([statistic(spend[:100]), statistic(spend[100:])], rel=0.02)


def test_an_outcome_comes_first_and_large_and_only_once(customers):
    figure = plots.overview(somlab.analyze(customers, k=3, outcome="churn"))
    titles, (_, *others) = panel_titles(figure), figure.layout.meta["cells"]["panels"]
    assert ["churn" in title for title in titles] == [True] + [False] * len(others) and titles[1] == "U-matrix"
    assert max(other["scale"] for other in others) < 0.6


def test_a_heat_map_says_what_it_has_no_room_for(study):
    assert not plots.heat_map(study).layout.annotations
    [note] = plots.heat_map(study.with_method("kmeans", 26), "kmeans26").layout.annotations
    assert "24 of 26 segments" in note.text
