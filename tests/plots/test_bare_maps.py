import inspect

import numpy as np
import pandas as pd
import pytest
from minisom import MiniSom
from sklearn.datasets import load_iris

import somlab
from somlab import InputError, plots
from somlab.plots import theme
from somlab.som import sweep_sizes
from tests.plots.drawn import colors_at, panel_titles, texts

IRIS = load_iris()
X, NAMES = IRIS.data, IRIS.target_names[IRIS.target]


@pytest.fixture(scope="module")
def som():
    return somlab.SOM((5, 8)).fit(X)


def painted(figure, positions):
    return colors_at(figure.layout.images[0].source, positions)


def test_a_bare_map_shows_its_own_u_matrix_over_a_numbered_bar(som):
    figure, heights = plots.u_matrix(som), som.u_matrix().ravel()
    ends = som.grid_.positions[[heights.argmin(), heights.argmax()]]
    assert painted(figure, ends) == [theme.U_MATRIX_SCALE[0], theme.U_MATRIX_SCALE[-1]]
    np.testing.assert_allclose(np.array(figure.data[0].text, dtype=float), heights, rtol=0.01)
    ticks = [float(text) for text in texts(figure) if text[0].isdigit()]
    assert min(ticks) == pytest.approx(heights.min(), abs=0.03) and max(ticks) == pytest.approx(heights.max(), abs=0.03)


def test_planes_are_the_prototypes_under_the_names_they_were_fitted_with(som):
    assert panel_titles(plots.planes(som)) == [f"Feature {number}" for number in range(4)]
    np.testing.assert_allclose(
        np.array(plots.plane(som, 2).data[0].text, dtype=float), som.prototypes_[:, 2], rtol=0.01
    )
    frame = pd.DataFrame(X, columns=IRIS.feature_names)
    named = somlab.SOM((3, 4)).fit(frame)
    assert panel_titles(plots.planes(named)) == IRIS.feature_names
    shuffled = frame[IRIS.feature_names[::-1]].assign(species=NAMES)
    figure = plots.overview(named, shuffled, "species")
    assert panel_titles(figure)[:7] == ["U-matrix", "Hits", "species", *IRIS.feature_names[::-1]]
    assert [int(text) if text.isdigit() else 0 for text in figure.data[1].text] == named.hits(frame).tolist()


def test_rows_make_empty_cells_hollow_and_labels_are_written_on_their_cells(som):
    figure, cells = plots.u_matrix(som, X, NAMES), som.predict(X)
    assert np.equal(painted(figure, som.grid_.positions), theme.LIGHT.paper).tolist() == (som.hits(X) == 0).tolist()
    written = next(trace for trace in figure.data if "setosa" in trace.text)
    assert set(written.text) == set(NAMES)
    for x, y, name in zip(written.x, written.y, written.text, strict=True):
        assert name in NAMES[cells == np.linalg.norm(som.grid_.positions - [x, y], axis=1).argmin()]


def test_a_minisom_is_drawn_with_its_own_winners():
    mini = MiniSom(6, 4, 4, random_seed=0)
    mini.train(X, 300)
    shown = plots.layer(mini, "hits", rows=X).data[0].text
    assert [int(text) if text.isdigit() else 0 for text in shown] == mini.activation_response(X).T.ravel().tolist()


@pytest.mark.parametrize("kind", plots.GLYPHS)
def test_every_glyph_takes_a_bare_map(som, kind):
    figure = plots.glyphs(som, kind, rows=X, labels=IRIS.target)
    assert len(set(painted(figure, som.grid_.positions + np.array([0.1, 0.2])))) > 1


def test_rows_with_gaps_are_placed_by_a_map_that_skips_them():
    gapped = np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)
    som = somlab.SOM((4, 4), missing="skip").fit(gapped)
    assert plots.MapPanels(som, gapped).hits.tolist() == som.hits(gapped).tolist()


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (lambda som: plots.layer(som, "hits"), "rows=X"),
        (lambda som: plots.plane(som, 0, source="rows"), "rows=X"),
        (lambda som: plots.u_matrix(som, labels=NAMES), "rows=X"),
        (lambda som: plots.u_matrix(som, X[:, :3]), "4 features"),
        (lambda som: plots.u_matrix(som, X, NAMES[:9]), "each of the 150"),
        (lambda som: plots.planes(som, X), "Rows go in rows="),
        (lambda som: plots.partition(som), "no partition"),
        (lambda som: plots.glyphs(som, "pies", rows=X), "need labels"),
        (lambda som: plots.u_matrix(somlab.SOM()), "fit"),
        (lambda som: plots.u_matrix(X), "ndarray"),
    ],
)
def test_what_a_map_lacks_is_named(som, draw, words):
    with pytest.raises(InputError, match=words):
        draw(som)


def test_the_sweep_is_drawn_against_the_number_of_cells():
    sweep = sweep_sizes(X, [(2, 3), (5, 6)])
    quantization, *_, rows_per_cell = plots.map_sizes(sweep).data
    assert (rows_per_cell.x, rows_per_cell.y) == ((6, 30), (25, 5))
    assert quantization.y[0] > quantization.y[1] == pytest.approx(somlab.SOM((5, 6)).fit(X).quantization_error(X))


def test_a_som_clustering_shows_its_own_cut():
    rows = np.repeat([[0.0, 0], [9, 0], [0, 9]], 30, axis=0) + np.random.default_rng(0).normal(size=(90, 2))
    cut = somlab.SOMClustering(3, somlab.SOM((5, 6))).fit(rows)
    assert list(plots.partition(cut).data[0].text) == list(map(str, cut.cell_labels_))
    assert panel_titles(plots.overview(cut, rows))[:3] == ["U-matrix", "Map segments", "Hits"]


def test_a_width_in_inches_is_refused():
    with pytest.raises(somlab.InputError, match="pixels"):
        plots.u_matrix(somlab.SOM((2, 2)).fit(np.eye(3)), width=7)


def takes_only_a_study(name):
    first = inspect.isfunction(draw := getattr(plots, name)) and inspect.signature(draw).parameters.get("study")
    return bool(first) and first.annotation == "Study"


@pytest.mark.parametrize("name", sorted({"heat_map", *filter(takes_only_a_study, plots.__all__)}))
def test_a_figure_that_needs_a_study_says_so(som, study, name):
    for source in (som, study.model):
        with pytest.raises(InputError, match=f"plots.{name} needs a Study, not this {type(source).__name__}"):
            getattr(plots, name)(source)


def test_a_model_alone_shows_no_disagreement(study):
    with pytest.raises(InputError, match="rows=X"):
        plots.MapPanels(study.model).disagreement()
