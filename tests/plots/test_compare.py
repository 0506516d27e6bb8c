import numpy as np
import polars as pl
import pytest

import somlab
from somlab import datasets, plots

PAIR_FIGURES = ["comparison", "disagreement", "cross_table", "flow", "scatter"]


@pytest.fixture(scope="module")
def study():
    X, truth = datasets.make_blobs(300, 4, separation=3.0)
    frame = pl.DataFrame({"<b>x</b>": X[:, 0], "%{y}": X[:, 1]})
    found = somlab.analyze(frame, k=3, methods=["som", "kmeans", "fcm"])
    names = np.array(["<b>x</b>", "%{y}", "c", None], dtype=object)
    return found.with_partition("<i>truth</i>", names[truth]).with_partition("nothing", np.full(300, -1))


def test_the_cross_table_and_the_flow_show_the_counts(study):
    keys = "som", "<i>truth</i>"
    expected = {f"{one.first},{one.second}": one.rows for one in study.compare(*keys).flows()}
    table, link = plots.cross_table(study, *keys).data[0], plots.flow(study, *keys).data[0].link
    assert dict(zip(table.customdata, map(int, table.text), strict=True)) == expected
    assert dict(zip(link.customdata, link.value, strict=True)) == expected
    assert "Noise" in plots.cross_table(study, *keys).layout.xaxis.ticktext[-1]


def test_matching_segments_lie_on_the_diagonal(study):
    shuffled = study.with_partition("shuffled", (study.labels("som") + 1) % 3)
    table = plots.cross_table(shuffled, "som", "shuffled").data[0]
    assert list(table.x) == [round(base + 0.5) for base in table.base]


def test_a_selection_is_marked_in_every_figure(study):
    rows = np.flatnonzero(study.labels("kmeans") == 0)[:7]
    dots = [trace for trace in plots.scatter(study, selected=rows).data if trace.name == "selected"]
    link = plots.flow(study, selected=rows).data[0].link
    assert sum(len(trace.x) for trace in dots) == 2 * 7
    assert sum(rows for rows, color in zip(link.value, link.color, strict=True) if color.endswith("0.8)")) == 7
    assert any("</b><br>of " in text for text in plots.cross_table(study, selected=rows).data[0].text)


def test_figures_do_not_grow_with_the_rows():
    sizes = []
    for n_rows in (3_000, 30_000):
        large = somlab.analyze(datasets.make_blobs(n_rows, separation=3.0)[0], k=4, shape=(8, 8))
        sizes.append([len(getattr(plots, name)(large).to_json()) for name in [*PAIR_FIGURES, "silhouettes"]])
    assert (np.divide(sizes[1], sizes[0]) < 1.3).all()
    assert "A sample of 2,500 of the 30,000 rows" in plots.scatter(large).to_json()
    assert not [trace for trace in plots.scatter(large, most_rows=0).data if trace.name == "rows"]


@pytest.mark.parametrize("name", [*PAIR_FIGURES, "pulls"])
def test_users_text_stays_text(study, name):
    text = str(getattr(plots, name)(study, "som", "<i>truth</i>", dark=True).to_plotly_json())
    assert "<i>" not in text and "<b>x</b>" not in text and "%{y}" not in text


@pytest.mark.parametrize("name", PAIR_FIGURES)
def test_a_partition_of_nothing_but_noise_is_drawn(study, name):
    assert getattr(plots, name)(study, "nothing", "som").data and getattr(plots, name)(study, "som", "nothing").data


def test_silhouettes_have_a_blade_for_each_segment(study):
    figure = plots.silhouettes(study, ["kmeans", "<i>truth</i>", "nothing"])
    assert [trace.xaxis for trace in figure.data if trace.fill] == ["x"] * 3 + ["x2"] * 3
    assert f"{somlab.silhouette_score(study.matrix, study.labels('kmeans')):.3f}" in figure.layout.annotations[0].text


@pytest.mark.parametrize("k", [1, 2, 7, 20])
def test_the_dendrograms_line_crosses_k_stems(study, k):
    figure = plots.dendrogram(study, k)
    height, bands = figure.layout.shapes[0].y0, figure.data[0]
    stems = [ends for trace in figure.data[1:-1] for ends in zip(trace.y[::4], trace.y[1::4], strict=True)]
    assert max(sum(low < height < high for low, high in stems), 1) == k
    assert bands.customdata[np.abs(np.subtract(bands.y, height)).argmin()] == k
    assert len(set(figure.data[-1].marker.color)) == k


def test_fuzzy_planes_and_both_cell_shapes(study):
    titles = [trace.name for trace in plots.memberships(study).data if trace.name]
    assert titles[1] == "Uncertainty" and len(titles) == 2 + 3
    both = plots.cell_shapes(study)
    assert {image.xref for image in both.layout.images} == {"x", "x2"}
    assert f"Quantization error {study.quality.quantization_error:.3f}" in both.to_json()
