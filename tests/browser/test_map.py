import io
import re

import numpy as np
import polars as pl
from PIL import Image

from tests.browser.driving import box_of, cell_point, choose, expect, map_drawn, redrawing, selected


def headline(page):
    return page.locator("#map-profile h2")


def rows_text(n_rows):
    return re.compile(rf"^{n_rows:,} rows? ")


def test_reading_the_map(visit, sample_study):
    study, page = sample_study, map_drawn(visit())
    maps, planes = page.locator("#map-maps"), page.locator("#map-planes")
    for title in ("U-matrix", "Map segments", "k-means"):
        expect(maps.get_by_text(title, exact=True)).to_be_in_viewport()
    expect(planes.get_by_text(study.planes()[0].title, exact=True)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator(".modebar-btn").count() == 0
    assert planes.locator(".point").count() <= len(study.planes())  # `maxdisplayed` still spares the markers
    expect(page.locator(".map-trust")).to_contain_text(study.quality.sentence)

    cell = int(study.hits.argmax())
    page.mouse.move(*cell_point(page, cell))
    expect(page.locator(".cells-pointer:not([hidden])")).to_have_count(3 + len(study.planes()))
    first = study.planes()[0]
    expect(planes.locator(".cells-value").first).to_have_text(first.row_texts[cell])
    on_plane = box_of(planes.locator(".cells-pointer .cells-line").first)
    center = [on_plane["x"] + on_plane["width"] / 2, on_plane["y"] + on_plane["height"] / 2]
    np.testing.assert_allclose(center, cell_point(page, cell, "#map-planes"), atol=1.5)
    rows = np.flatnonzero(study.cells == cell)
    typical = study.table.frame["Household"][int(rows[study.distances[rows].argmin()])]
    expect(page.locator("#map-pointer")).to_contain_text(typical)
    page.evaluate("Plotly.redraw(document.querySelector('#map-planes .js-plotly-plot')).then(() => null)")
    assert page.locator(".cells-pointer:not([hidden])").count() == 3 + len(study.planes())

    for title in ("Full U-matrix", "Similarity", "Folds", "Income"):
        choose(page, "#map-color", title)
        expect(maps.get_by_text(title, exact=True)).to_be_visible()
    choose(page, "#map-order", "As in the table")
    expect(planes.locator(".textpoint").first).to_have_text("Spend")

    with page.expect_download() as saved:
        page.locator("[data-image=png]").first.click()
    assert len(Image.open(saved.value.path()).convert("RGB").getcolors(10**6)) > 200


def test_selecting_cells(visit, sample_study):
    study, page = sample_study, map_drawn(visit())
    across = study.grid.shape[1]
    a, b = 3 * across + 3, 6 * across + 9
    page.mouse.click(*cell_point(page, a))
    expect(headline(page)).to_have_text(rows_text(study.hits[a]))
    page.keyboard.down("Shift")
    page.mouse.click(*cell_point(page, b, "#map-planes"))
    page.keyboard.up("Shift")
    expect(headline(page)).to_have_text(rows_text(study.hits[[a, b]].sum()))
    expect(page.locator(".cells-selection use")).to_have_count(3 + len(study.planes()))

    (left, top), (right, bottom) = np.add(cell_point(page, a), -3), np.add(cell_point(page, b), 3)
    page.mouse.move(left, top)
    page.mouse.down()
    for corner in [(right, top), (right, bottom), (left, bottom)]:
        page.mouse.move(*corner)
    page.mouse.up()
    places = study.grid.positions
    inside = np.flatnonzero(((places >= places[a]) & (places <= places[b])).all(axis=1)).tolist()
    rows = study.select(inside)
    assert selected(page) == inside
    expect(headline(page)).to_have_text(rows_text(rows.sum()))
    top_difference = study.contrast(rows).row(0, named=True)
    expect(page.locator(".map-line").nth(1)).to_contain_text(top_difference["label"] + top_difference["text"])

    expect(page.locator("#map-rows .ag-paging-row-summary-panel")).to_contain_text(f"of {rows.sum():,}")
    page.locator("#map-rows .ag-header-cell-text", has_text="Spend").click()
    poorest = study.table.frame.filter(rows).sort("Spend")["Household"][0]
    expect(page.locator("#map-rows .ag-row[row-index='0'] [col-id=c0]")).to_have_text(poorest)
    with page.expect_download() as saved:
        page.get_by_role("button", name="CSV", exact=True).click()
    exported = pl.read_csv(io.BytesIO(saved.value.path().read_bytes()))
    assert exported["Household"].to_list() == study.table.frame.filter(rows)["Household"].to_list()

    name = "<b>x</b> %{y}"
    page.get_by_placeholder("Name these").fill(name)
    with redrawing(page):
        page.get_by_role("button", name="Make a segment").click()
    expect(page.locator(".map-segment").last).to_contain_text(name)
    expect(page.locator("#map-maps .annotation", has_text="<b>x</b>")).to_be_visible()
    with redrawing(page):
        page.get_by_label("Undo", exact=True).click()
    expect(page.locator(".map-segment")).to_have_count(study.k)


def test_segments_filters_ids_and_the_keyboard(visit, sample_study):
    study, page = sample_study, map_drawn(visit())
    partition = study.partition()
    page.locator(".map-segment").nth(1).click()
    expect(headline(page)).to_have_text(rows_text(partition.sizes[1]))
    assert selected(page) == np.flatnonzero(partition.cell_labels == 1).tolist()

    page.get_by_role("button", name="Compare with").click()
    expect(headline(page)).to_have_text("Now select a second group")
    choose(page, "#map-filter-column", "Spend")
    page.get_by_label("Spend from").fill("5000")
    rich = (study.table.frame["Spend"] >= 5000).to_numpy()
    expect(headline(page)).to_have_text(rows_text(rich.sum()))
    against = study.contrast(rich, partition.labels == 1).row(0, named=True)
    expect(page.locator(".map-line").nth(1)).to_have_text(
        against["label"] + against["text"] + against["reference_text"]
    )
    page.get_by_label("Clear the selection").click()
    expect(page.get_by_label("Spend from")).to_have_count(0)
    assert selected(page) == []

    page.fill("#map-find", "nobody")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("No row has the Household 'nobody'")
    page.fill("#map-find", "H0007")
    page.keyboard.press("Enter")
    found = study.find("H0007")
    expect(page.locator(".map-similar button").first).to_have_text(found.frame["Household"][1])
    assert selected(page) == [found.cell]

    page.locator("#map-maps .cells-figure").focus()
    for key in ("Escape", "ArrowRight", "ArrowRight", "ArrowDown", "Enter", "ArrowDown", "Shift+Enter"):
        page.keyboard.press(key)
    across = study.grid.shape[1]
    assert selected(page) == [across + 1, 2 * across + 1]
    expect(page.locator("#map-profile")).to_contain_text("2 cells, against all other rows")


def test_a_new_map_leaves_no_stale_selection_and_outlives_a_reload(visit):
    page = map_drawn(visit())
    page.mouse.click(*cell_point(page, 200))
    expect(page.locator("#map-rows .ag-row").first).to_be_visible()
    page.get_by_role("button", name="Map settings").click()
    page.locator("#map-set-features label", has_text="Fuel %").click()
    page.get_by_text("Squares").click()
    page.fill("#map-set-rows", "5")
    page.fill("#map-set-columns", "7")
    with redrawing(page):
        page.click("#map-train")
    with redrawing(page):
        page.fill("#map-k", "3")
    expect(page.locator("#map-k")).to_be_focused()
    for _ in range(2):
        geometry = map_drawn(page).evaluate("document.querySelector('#map-maps .cells-figure').layout.meta.cells")
        assert (len(geometry["positions"]), len(geometry["outline"])) == (35, 4)
        assert selected(page) == [] and page.locator("#map-rows .ag-row").count() == 0
        expect(page.locator(".map-segment")).to_have_count(3)
        expect(page.locator("#map-planes").get_by_text("Not trained on")).to_have_count(4)
        page.reload()
