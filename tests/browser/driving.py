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


def box_of(locator):
    """Where an element is. A figure that fits itself to the page replaces its parts, and a replaced one has no box."""
    for _ in range(100):
        if box := locator.bounding_box():
            return box
        locator.page.wait_for_timeout(50)
    raise AssertionError(f"{locator} is not on show")


def cell_point(page, cell, figure="#map-maps"):
    """Where a cell of the figure's first panel is on the screen, going by its picture and not by the overlay."""
    box = box_of(page.locator(f"{figure} image").first)
    layout = f"document.querySelector('{figure} .js-plotly-plot').layout"
    (x, y), image = page.evaluate(f"[{layout}.meta.cells.positions[{cell}], {{...{layout}.images[0], source: 0}}]")
    across, down = (x - image["x"]) / image["sizex"], (y - image["y"]) / image["sizey"]
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def selected(page):
    return [int(cell) for cell in page.get_attribute("#map-cells", "data-selected").split(",") if cell]
