import numpy as np
import pytest

from somlab import InputError, plots
from somlab.plots import Bars, Labels, Panel, Petals, Pies, Sizes, theme
from somlab.som import Grid
from tests.plots.drawn import colors_at, texts

POINTS = np.stack(np.meshgrid(*[np.linspace(-0.6, 0.6, 121)] * 2), axis=-1).reshape(-1, 2)


def areas(grid, layer, cell, colors):
    painted = np.array(colors_at(Panel("", layer).drawing(grid).data_uri(), POINTS + grid.positions[cell]))
    inside = np.abs(POINTS).max(axis=1) < 0.5
    return np.array([(painted[inside] == color).sum() for color in colors], dtype=float)


@pytest.mark.parametrize("chart", [Petals, Pies])
@pytest.mark.parametrize("values", [[1.0, 0.25, 0.5], [1.0, 0.0], [0.1, 0.9], [0.8]])
def test_the_areas_of_petals_and_slices_are_in_proportion(chart, values):
    found = areas(Grid((1, 1)), chart(np.array([values])), 0, theme.level_colors(len(values)))
    np.testing.assert_allclose(found / found.sum(), np.divide(values, sum(values)), atol=0.02)
    whole = np.mean(values) if chart is Petals else 1
    assert found.sum() * 1e-4 == pytest.approx(np.pi * 0.46**2 * whole, rel=0.06)


def test_bars_rise_with_their_values_and_stay_inside_their_cell():
    grid, layer = Grid((1, 1)), Bars(np.array([[1.0, 0.5, 0.0, 1.0]]))
    full, half, least, _ = areas(grid, layer, 0, theme.level_colors(4))
    assert full > half > least > 0 and (half - least) / (full - least) == pytest.approx(0.5, abs=0.05)
    drawn = np.not_equal(colors_at(Panel("", layer).drawing(grid).data_uri(), POINTS), None)
    assert None not in colors_at(Panel(fills=["#000000"]).drawing(grid).data_uri(), 0.99 * POINTS[drawn])


@pytest.mark.parametrize("layer", [Sizes(np.array([40, 10, 0]), ["#77aadd"] * 3), Pies(np.array([[40], [10], [0]]))])
def test_a_cells_total_is_shown_by_area(layer):
    full, quarter, none = (areas(Grid((1, 3), "rectangular"), layer, cell, ["#77aadd"])[0] for cell in range(3))
    assert quarter / full == pytest.approx(0.25, abs=0.03) and none == 0


def test_of_labels_that_would_collide_the_one_of_higher_priority_stays():
    layer = Labels(["", "a long label", "another label", *[""] * 16, "far"], np.arange(20))
    assert [one.lines for one in Panel("", layer).lettering(Grid((1, 20)), 20)] == [["far"], ["another label"]]


def test_pies_show_the_mix_of_a_category_in_each_cell(study):
    pies = plots.MapPanels(study, labels="plan").glyphs("pies").layers[-1]
    cell = int(study.hits.argmax())
    plans = study.table.frame["plan"].filter(study.cells == cell).drop_nulls().to_list()
    expected = [plans.count(level) / len(plans) for level in pies.names]
    np.testing.assert_allclose(pies.values[cell] / pies.values[cell].sum(), expected)


def test_petals_follow_the_prototypes(study):
    petals = plots.MapPanels(study).glyphs("petals").layers[-1]
    prototypes = study.model.prototypes()
    for name, lengths in zip(petals.names, petals.values.T, strict=True):
        if name in prototypes.columns:
            assert (np.diff(lengths[prototypes[name].arg_sort().to_numpy()]) > -1e-9).all()
    assert len(set(petals.names) & set(prototypes.columns)) > 1


@pytest.mark.parametrize("kind", plots.GLYPHS)
def test_glyphs_stand_above_the_partitions_and_are_linked_to_them(study, kind):
    figure = plots.maps(study, kind, labels="plan")
    first, *others = figure.layout.meta["cells"]["panels"]
    assert len(others) >= 2 and all(other["y"] > first["y"] and other["scale"] < 1 for other in others)
    assert len(figure.data[0].text) == study.grid.n_cells and any(
        "area" in text or "height" in text for text in texts(figure)
    )


def test_shared_panels_refuse_labels(study):
    with pytest.raises(InputError, match="single rows"):
        plots.MapPanels(study, labels="plan", min_rows=5)
    with pytest.raises(InputError, match="Give labels"):
        plots.MapPanels(study, min_rows=5).glyphs("labels")
