"""The Outcome page, from the slider to the contact list."""

import io

import polars as pl

import somlab
from somlab.dashboards.launch import launch
from tests.browser.driving import expect, saved, settled


def test_the_top_is_lit_and_saved_and_a_hot_spot_becomes_a_segment(visit):
    study = somlab.analyze(somlab.datasets.path("bank"), k=3, outcome="Subscribed", value="Balance")
    with launch(study, port=0)[0] as server:
        page = visit("/outcome", server)
        expect(page.locator("#outcome-plane")).to_contain_text("Hot spot 1")
        expect(page.locator("#outcome-spots")).to_contain_text(study.outcome.hot_spots[0].rule.text)

        page.get_by_label("The top, in percent").fill("20")
        contacts = pl.read_csv(io.BytesIO(saved(page, "CSV", "#outcome-contacts")))
        assert contacts["Client"].to_list() == study.contact_list(0.2)["Client"].to_list()
        expect(page.locator("#outcome-catch")).to_have_text(study.outcome.top(0.2).sentence)
        expect(page.locator("#outcome-plane")).to_contain_text("top 20%")

        page.get_by_text("Make a segment").first.click()
        expect(settled(page).locator("#outcome-segments .legendtext").last).to_have_text("Hot spot 1")


def test_without_an_outcome_the_page_says_what_to_do(visit):
    page = visit("/outcome")
    expect(page.locator("#page")).to_contain_text("on the Data page")
