import numpy as np
import polars as pl
import pytest

import somlab
from somlab import datasets
from somlab.dashboards.launch import launch
from tests.browser.driving import box_of, cell_point, center, choose, click, expect, press

FIGURES = ("#compare-maps", "#compare-table", "#compare-flow", "#compare-scatter")


@pytest.fixture(scope="module")
def study():
    X, truth = datasets.make_blobs(400, 3, n_features=3, separation=2.0)
    frame = pl.DataFrame(X, schema=["x", "y", "z"]).with_columns(
        id=pl.Series([f"c{row}" for row in range(len(X))]), kind=pl.Series(["<b>a</b>", "b", "c"]).gather(truth)
    )
    return somlab.analyze(frame, k=3, id="id", describe=["kind"], shape=(5, 6))


@pytest.fixture(scope="module")
def small_server(study):
    with launch(study, port=0)[0] as running:
        yield running


@pytest.fixture
def compare_page(visit, small_server):
    return drawn(visit("/compare", on=small_server))


def drawn(page):
    for figure in FIGURES:
        page.wait_for_selector(f"{figure} .main-svg")
    return page


def data(page, figure, expression):
    return page.evaluate(f"document.querySelector('{figure} .js-plotly-plot')._fullData{expression}")


def assert_selected(page, study, rows):
    """The same rows in the status, on the maps, in the cross-table, the flow, the scatter and the list."""
    compared, size = study.compare(), int(rows.sum())
    expect(page.locator("#compare-status b")).to_have_text(somlab.phrases.count(size, "row") + " selected")
    expect(page.locator("#compare-cells")).to_have_attribute(
        "data-selected", ",".join(map(str, np.unique(study.cells[rows])))
    )
    expect(page.locator("#compare-maps .cells-selection use")).to_have_count(3)
    framed = {f"{flow.first},{flow.second}" for flow in compared.flows(rows)}
    page.wait_for_function(
        """([size, framed]) => {
          const traces = (id) => document.querySelector(`#${id} .js-plotly-plot`)._fullData;
          const dots = traces("compare-scatter").filter((trace) => trace.name === "selected");
          const [{ link }, table] = [traces("compare-flow")[0], traces("compare-table")[0]];
          const strong = [...link.value].filter((_, band) => link.color[band].endsWith("0.8)"));
          return dots.reduce((sum, trace) => sum + trace.x.length, 0) === 2 * size
            && strong.reduce((sum, rows) => sum + rows, 0) === size
            && table.customdata.filter((_, entry) => table.marker.line.width[entry]).sort().join() === framed.join();
        }""",
        arg=[size, sorted(framed)],
    )
    listed = rows & compared.disputed if (rows & compared.disputed).any() else rows
    expect(page.locator("#compare-listed")).to_contain_text(f"{listed.sum()} ")
    expect(page.locator("#compare-details td").first).to_have_text(f"c{listed.argmax()}")


def test_a_click_on_any_figure_selects_those_rows_everywhere(compare_page, study):
    page, compared = compare_page, study.compare()
    expect(page.locator("#compare-ari")).to_have_text(f"{compared.ari:.2f}")
    expect(page.locator("#compare-sentences")).to_contain_text(compared.sentences[0])
    expect(page.locator("#compare-listed")).to_have_text(f"{compared.disputed.sum()} disputed rows")

    dispute = compared.disputes()[1]
    entry = data(page, "#compare-table", "[0].customdata").index(f"{dispute.first},{dispute.second}")
    click(page, *center(page.locator("#compare-table .point").nth(entry)))
    assert_selected(page, study, compared.select(dispute.first, dispute.second))
    strongest = compared.pulls(dispute.first, dispute.second)[0]
    expect(page.locator("#compare-pull-words")).to_contain_text(strongest.feature)
    expect(page.locator(".compare-pulls .ytick").first).to_contain_text(strongest.text)

    largest = compared.flows()[0]
    click(page, *center(page.locator("#compare-flow .sankey-link").first))
    assert_selected(page, study, compared.select(largest.first, largest.second))
    expect(page.locator("#compare-details")).to_contain_text("Nothing is disputed here")

    click(page, *center(page.locator("#compare-flow .node-rect").last))
    label = int(data(page, "#compare-flow", "[0].node.customdata.at(-1)").strip(","))
    assert_selected(page, study, compared.select(second=label))

    # The disagreement map is the third panel.
    cell, panels = int(compared.cell_disputes.argmax()), page.locator("#compare-maps image")
    page.locator("#compare-maps").scroll_into_view_if_needed()
    x, y = cell_point(page, cell, "#compare-maps")
    page.mouse.click(x + box_of(panels.nth(2))["x"] - box_of(panels.first)["x"], y)
    assert_selected(page, study, study.cells == cell)

    page.reload()
    assert_selected(drawn(page), study, study.cells == cell)
    page.click("#compare-clear")
    expect(page.locator("#compare-bar")).to_be_hidden()
    expect(page.locator("#compare-cells")).to_have_attribute("data-selected", "")

    for flow in compared.disputes()[:2]:
        page.get_by_label("Dispute", exact=True).select_option(f"{flow.first},{flow.second}")
        assert_selected(page, study, compared.select(flow.first, flow.second))


def test_other_partitions_are_added_on_demand_and_drop_the_selection(compare_page, study):
    page = compare_page
    click(page, *center(page.locator("#compare-table .point").first))
    expect(page.locator("#compare-bar")).to_be_visible()
    choose(page, "Segments in the second partition", "k = 5")
    five = study.with_method("kmeans", 5).compare("som", "kmeans5")
    expect(page.locator("#compare-sentences")).to_contain_text(five.sentences[0])
    expect(page.locator("#compare-bar")).to_be_hidden()

    choose(page, "First partition", "kind")
    expect(page.locator("#compare-table .ytick").first).to_contain_text("<b>a</b>")
    press(page, "Undo")
    expect(page.locator("#compare-sentences")).to_contain_text(five.sentences[0])


def test_the_other_views(compare_page, study):
    page = compare_page
    page.get_by_role("tab", name="Hexagons or rectangles").click()
    expect(page.locator("#compare-shape-table")).to_contain_text(f"Hexagonal{study.quality.quantization_error:.3f}")

    page.get_by_role("tab", name="All methods").click()
    row = study.method_table(keys=["kmeans"]).row(0, named=True)
    expect(page.locator("#compare-method-table tbody tr").last).to_contain_text(f"{row['silhouette']:.3f}")
    expect(page.locator("#compare-method-table tbody tr").last).to_contain_text(f"{row['stability']:.2f} weakest")

    page.get_by_role("tab", name="Fuzzy").click()
    page.get_by_role("button", name="Fit Fuzzy c-means").click()
    expect(page.locator("#compare-fuzzy-cells")).to_contain_text("Uncertainty")

    page.get_by_role("tab", name="SOM-Ward tree").click()
    click(page, *center(page.locator("#compare-tree .bars .point").nth(1)))
    expect(page.locator("#compare-tree-k")).to_have_value("2")
    expect(page.locator("#compare-tree-cut .textpoint", has_text="%")).to_have_count(2)
    page.click("#compare-tree-use")
    cut = study.with_method("som_ward", 2).compare("som_ward2", "kmeans")
    expect(page.locator("#compare-sentences")).to_contain_text(cut.sentences[0])
