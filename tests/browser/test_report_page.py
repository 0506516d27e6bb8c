"""The report as it is printed, and as it is pointed at."""

import pytest

import somlab
from tests.customers import make_customers

LETTER_PAGE = {"width": 688, "height": 950}  # within the margins: A4's width, and Letter's height
MEASURE = """() => {
  const lettered = [...document.querySelectorAll("body :not(script)")].filter(
    (one) => one.checkVisibility() && [...one.childNodes].some((node) => node.nodeType === 3 && node.data.trim()));
  return {
    smallest: Math.min(...lettered.map((one) => parseFloat(getComputedStyle(one).fontSize))),
    spilled: [...document.querySelectorAll("td, th, .trait > *, .segment, body")]
      .filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.textContent.slice(0, 40)),
    firstPage: document.querySelector("#overview").getBoundingClientRect().bottom,
  };
}"""


@pytest.mark.parametrize("k", [6, 12])
def test_it_prints_at_nine_points_with_nothing_cut_and_links_its_maps(new_page, tmp_path, k):
    frame = make_customers()[0].rename({"visits": "PURCHASES_INSTALLMENTS_FREQUENCY"})
    somlab.write_report(somlab.analyze(frame, k=k, outcome="churn", value="spend"), tmp_path / "report.html")
    page = new_page(viewport=LETTER_PAGE)
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("svg.map").first.hover(position={"x": 110, "y": 110})
    assert page.locator(".marks polygon").count() > frame.width
    page.emulate_media(media="print")
    printed = page.evaluate(MEASURE)
    assert printed["smallest"] >= 12
    assert printed["spilled"] == []
    assert printed["firstPage"] <= LETTER_PAGE["height"]
    assert "…" not in page.locator("body").inner_text()
