"""Steps that several browser tests take."""

from contextlib import contextmanager

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect


def map_drawn(page):
    for figure in ("#map-maps", "#map-planes"):
        page.wait_for_selector(f"{figure} .cells-overlay")
    return page


@contextmanager
def redrawing(page):
    """Wait until what the block does has changed the study, and the page is drawn again."""
    before = page.get_attribute("#page", "data-revision")
    yield
    page.wait_for_selector(f"#page:not([data-revision='{before}'])")


def choose(page, select, option):
    page.click(select)
    page.get_by_role("option", name=option, exact=True).click()


def cell_point(page, cell, figure="#map-maps"):
    """Where a cell of the figure's first panel is on the screen, going by its picture and not by the overlay."""
    box = page.locator(f"{figure} image").first.bounding_box()
    layout = f"document.querySelector('{figure} .js-plotly-plot').layout"
    (x, y), image = page.evaluate(f"[{layout}.meta.cells.positions[{cell}], {{...{layout}.images[0], source: 0}}]")
    across, down = (x - image["x"]) / image["sizex"], (y - image["y"]) / image["sizey"]
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def selected(page):
    return [int(cell) for cell in page.get_attribute("#map-cells", "data-selected").split(",") if cell]
