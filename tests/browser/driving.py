"""Steps that several browser tests take."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect


def map_drawn(page):
    for figure in ("#map-maps", "#map-planes"):
        page.wait_for_selector(f"{figure} .cells-overlay")
    return page


def settled(page):
    """Wait until every command is answered, and nothing runs in the background."""
    page.wait_for_selector("html[data-sync=idle]", state="attached")
    return page


def choose(page, label, option):
    page.get_by_label(label, exact=True).select_option(label=option)


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name, exact=True).click()


def go(page, title):
    page.locator("#shell-nav").get_by_role("link", name=title, exact=True).click()
    expect(page.locator("#shell-nav .here")).to_have_text(title)


def upload(page, name, content):
    text = content if isinstance(content, bytes | str) else "\n".join(content)
    buffer = text.encode() if isinstance(text, str) else text
    page.set_input_files("#upload", {"name": name, "mimeType": "application/octet-stream", "buffer": buffer})
    return settled(page)


def saved(page, name, within="body"):
    """The bytes of the file that a button saves."""
    with page.expect_download() as download:
        press(page, name, within)
    return download.value.path().read_bytes()


def names(page):
    return page.locator(".segment-name")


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


def click(page, x, y):
    """Plotly clicks what it last hovered."""
    page.mouse.move(x - 1, y)
    page.mouse.move(x, y)
    page.wait_for_selector(".hoverlayer .hovertext")
    page.mouse.click(x, y)


def center(element):
    element.scroll_into_view_if_needed()
    box = box_of(element)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
