import polars as pl

import somlab
from tests.browser.driving import expect


def names(page):
    return page.locator("input.segment-name, .segment-name input")


def saved(page, label, folder):
    with page.expect_download() as download:
        page.locator(".segments-top").get_by_role("button", name=label, exact=True).click()
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_rename_merge_undo_and_hand_over(visit, sample_study, tmp_path):
    page = visit("/segments")
    expect(names(page)).to_have_count(5)
    expect(page.locator(".segment").first).to_contain_text(sample_study.stability().verdicts[0].capitalize())
    expect(page.locator(".segments-outliers")).to_contain_text("where the most similar rows have")

    revision = page.get_attribute("#page", "data-revision")
    names(page).first.fill("<b>Regulars</b>")
    names(page).first.press("Enter")
    expect(page.locator("#page")).not_to_have_attribute("data-revision", revision)
    expect(page.locator(".xtick").first).to_contain_text("<b>Regulars</b>")
    for place in (3, 4):
        page.get_by_role("checkbox", name="Merge").nth(place).check()
    page.get_by_role("button", name="Merge ticked").click()
    expect(names(page)).to_have_count(4)

    table = pl.read_csv(saved(page, "CSV", tmp_path))
    assert table["segment_som"].to_list() == sample_study.labels().clip(max=3).tolist()
    assert somlab.load_model(saved(page, "Model", tmp_path)).segmentations["som"].names[0] == "<b>Regulars</b>"
    assert "study.merge('som', [3, 4])" in saved(page, "Python", tmp_path).read_text()

    page.get_by_role("button", name="Undo").click()
    expect(names(page)).to_have_count(5)


def test_the_report_draws_offline_with_linked_maps(visit, tmp_path):
    page = visit("/segments")
    page.goto(saved(page, "Report", tmp_path).as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(5)
    page.locator("[data-figure=maps]").hover(position={"x": 150, "y": 120})
    expect(page.locator("[data-figure=planes] .cells-value").first).not_to_be_empty()
