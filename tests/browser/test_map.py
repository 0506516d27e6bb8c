import re

import numpy as np
import polars as pl
from PIL import Image

from tests.browser.driving import box_of, cell_point, choose, expect, map_drawn, press, saved, selected, settled, upload


def headline(page):
    return page.locator("#map-profile h2")


def rows_text(n_rows):
    return re.compile(rf"^{n_rows:,} rows? ")


def test_reading_the_map(visit, sample_study):
    study, page = sample_study, map_drawn(visit())
    maps, planes = page.locator("#map-maps"), page.locator("#map-planes")
    for title in ("U-matrix", "Map segments", "k-means"):
        expect(maps.locator(".textpoint", has_text=title).first).to_be_in_viewport()
    expect(planes.get_by_text(study.planes()[0].title, exact=True)).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator(".modebar-btn").count() == 0
    assert planes.locator(".point").count() <= len(study.planes())  # `maxdisplayed` still spares the markers
    expect(page.locator(".map-trust")).to_contain_text(study.quality.sentence)

    cell = int(study.hits.argmax())
    page.mouse.move(*cell_point(page, cell))
    expect(page.locator(".cells-pointer:not([hidden])")).to_have_count(3 + len(study.planes()))
    first = study.planes()[0]
    expect(planes.locator(".cells-value").first).to_contain_text(first.row_texts[cell])
    on_plane = box_of(planes.locator(".cells-pointer .cells-line").first)
    center = [on_plane["x"] + on_plane["width"] / 2, on_plane["y"] + on_plane["height"] / 2]
    np.testing.assert_allclose(center, cell_point(page, cell, "#map-planes"), atol=1.5)
    rows = np.flatnonzero(study.cells == cell)
    typical = study.table.frame["Household"][int(rows[study.distances[rows].argmin()])]
    expect(page.locator("#map-pointer")).to_contain_text(typical)
    page.evaluate("Plotly.redraw(document.querySelector('#map-planes .js-plotly-plot')).then(() => null)")
    assert page.locator(".cells-pointer:not([hidden])").count() == 3 + len(study.planes())

    for title in ("Full U-matrix", "Similarity", "Folds", "Income"):
        choose(page, "Colour by", title)
        expect(maps.get_by_text(title, exact=True)).to_be_visible()
    for glyphs in ("Prototypes as petals", "Pies of Family"):
        choose(page, "Colour by", glyphs)
        expect(maps.locator(".textpoint").first).to_contain_text(glyphs.split()[-1], ignore_case=True)
    choose(page, "Order", "As in the table")
    expect(planes.locator(".textpoint").first).to_have_text("Spend")

    with page.expect_download() as picture:
        page.locator("[data-image=png]").first.click()
    assert len(Image.open(picture.value.path()).convert("RGB").getcolors(10**6)) > 200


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

    expect(page.locator("#map-rows footer")).to_contain_text(f"of {rows.sum():,}")
    press(page, "Spend", "#map-rows")
    by_spend = study.table.frame.filter(rows).sort("Spend")["Household"]
    expect(page.locator("#map-rows td").first).to_have_text(by_spend[0])
    press(page, "Later rows")
    expect(page.locator("#map-rows td").first).to_have_text(by_spend[10])
    exported = pl.read_csv(saved(page, "CSV"))
    assert exported["Household"].to_list() == study.table.frame.filter(rows)["Household"].to_list()

    name = "<b>x</b> %{y}"
    page.get_by_placeholder("Name these").fill(name)
    press(page, "Make a segment")
    expect(page.locator(".map-segment").last).to_contain_text(name)
    expect(page.locator("#map-maps .textpoint", has_text="<b>x</b>")).to_be_visible()
    press(page, "Undo")
    expect(page.locator(".map-segment")).to_have_count(study.k)


def test_segments_filters_ids_and_the_keyboard(visit, sample_study):
    study, page = sample_study, map_drawn(visit())
    partition = study.partition()
    page.locator(".map-segment").nth(1).click()
    expect(headline(page)).to_have_text(rows_text(partition.sizes[1]))
    assert selected(page) == study.cells_of_rows(partition.labels == 1).tolist()
    mostly_its = np.flatnonzero(partition.cell_counts[:, 1] > study.hits / 2)
    assert set(mostly_its) <= set(selected(page)) and len(selected(page)) < 2 * len(mostly_its)

    page.get_by_role("button", name="Compare with").click()
    expect(headline(page)).to_have_text("Now select a second group")
    choose(page, "Filter", "Spend")
    page.get_by_label("Spend from").fill("5,000")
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
    expect(page.locator("#notice")).to_be_hidden()

    page.locator("#map-maps .cells-figure").focus()
    for key in ("Escape", "ArrowRight", "ArrowRight", "ArrowDown", "Enter", "ArrowDown", "Shift+Enter"):
        page.keyboard.press(key)
    across = study.grid.shape[1]
    assert selected(page) == [across + 1, 2 * across + 1]
    expect(page.locator("#map-profile")).to_contain_text("2 cells, against all other rows")


def test_the_filter_offers_every_level(visit):
    page = visit()
    upload(page, "shops.csv", ["age,fee,shop", *(f"{i * 7 % 53},{i * 5 % 31},s{i % 40}" for i in range(400))])
    choose(page, "Filter", "shop")
    expect(page.locator("#map-levels input")).to_have_count(40)
    for level in ("s39", "s2"):
        page.get_by_label(level, exact=True).check()
    expect(headline(page)).to_have_text(rows_text(20))


def test_a_guess_that_changes_values_stands_above_the_map(visit):
    page = visit()
    upload(page, "days.csv", ["day,fee", *(f"0{1 + i % 9}/0{1 + i % 7}/2024,{i * 7 % 31}" for i in range(60))])
    guesses = page.locator("#map-banners .guess")
    expect(guesses).to_contain_text("day")
    expect(guesses).to_be_in_viewport()


def test_a_refused_training_keeps_the_form_and_a_new_map_leaves_no_stale_selection(visit):
    page = map_drawn(visit())
    page.mouse.click(*cell_point(page, 200))
    expect(page.locator("#map-rows td").first).to_be_visible()
    page.click("#map-settings > summary")
    page.get_by_label("Fuel %", exact=True).uncheck()
    choose(page, "Cell shape", "Squares")
    page.get_by_label("Cells down").fill("5")
    page.click("#map-train")
    expect(page.locator("#notice")).to_contain_text("both down and across")

    page.click("#map-settings > summary")
    expect(page.get_by_label("Fuel %", exact=True)).not_to_be_checked()
    page.get_by_label("Cells across").fill("7")
    page.click("#map-train")
    page.fill("#map-k", "3")
    expect(page.locator(".map-segment")).to_have_count(3)
    expect(page.locator("#map-k")).to_be_focused()
    expect(page.locator("#notice")).to_be_hidden()
    for _ in range(2):
        geometry = "document.querySelector('#map-maps .cells-figure')?.layout.meta.cells"
        page.wait_for_function(f"{geometry}?.positions.length === 35 && {geometry}.outline.length === 4")
        assert selected(settled(page)) == [] and page.locator("#map-rows").count() == 0
        expect(page.locator(".map-segment")).to_have_count(3)
        expect(page.locator("#map-planes").get_by_text("Not trained on")).to_have_count(4)
        page.reload()
