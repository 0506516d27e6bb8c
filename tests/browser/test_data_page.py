import re
from contextlib import contextmanager

import numpy as np
import polars as pl
import pytest

import somlab
from somlab.dashboards.launch import launch

expect = pytest.importorskip("playwright.sync_api").expect


def upload(page, name, lines):
    with redrawn(page):
        page.set_input_files("#upload", {"name": name, "mimeType": "text/csv", "buffer": "\n".join(lines).encode()})


@contextmanager
def redrawn(page):
    before = page.get_attribute("#page", "data-revision")
    yield
    expect(page.locator("#page")).not_to_have_attribute("data-revision", before)


def control(page, field, column):
    return page.locator(f'[aria-label="{field} of {column}"]')


def pick(menu, label):
    menu.click()
    menu.page.get_by_role("option", name=label, exact=True).click()


def row(page, column):
    return page.locator(".data-columns tbody tr").filter(has=control(page, "Role", column))


def test_edits_show_at_once_outlast_a_reload_and_are_trained_on(visit):
    page = visit("/data")
    expect(row(page, "Spend")).to_contain_text("log, then z-score")
    control(page, "Role", "Visits").select_option(label="Describe only")
    expect(control(page, "Weight", "Visits")).to_be_hidden()
    control(page, "Scaling", "Spend").select_option(label="Z-score")
    expect(row(page, "Spend")).not_to_contain_text("log, then")
    page.reload()
    expect(page.locator("#data-status")).to_contain_text("not yet on the map: Spend and Visits")

    control(page, "Weight", "Spend").fill("3")
    with redrawn(page):
        page.click("[data-command=retrain]")
    expect(page.locator("#data-status")).to_have_text("11 features, 4 describe-only, 0 ignored.")
    expect(control(page, "Weight", "Spend")).to_have_value("3")
    expect(row(page, "Spend").locator(".data-say")).to_have_text(re.compile("4[78]%"))  # 9 parts of 19

    page.click("[data-command=guess]")
    expect(control(page, "Role", "Visits")).to_have_value("feature")
    page.click("[data-command=discard]")
    expect(control(page, "Role", "Visits")).to_have_value("describe")


def test_an_edit_that_cannot_be_made_is_explained_and_taken_back(visit):
    page = visit("/data")
    control(page, "Role", "Household").select_option(label="Feature")
    expect(page.locator("#notice")).to_contain_text("was read as an id")
    expect(control(page, "Role", "Household")).to_have_value("id")


def test_a_doubt_in_reading_is_settled_and_a_kind_changed(visit):
    page = visit("/data")
    lines = [f"0{1 + i % 9}/0{1 + i % 7}/2024,{20 + i * 7 % 31},{i % 3}" for i in range(60)]
    upload(page, "doubt.csv", ["day,<b>age</b>,tier", *lines[:-1], "01/02/2024,999999,1"])
    pick(page.get_by_role("textbox", name="Date order"), "month, day, year")
    with redrawn(page):
        page.click("#data-read")
    expect(row(page, "day")).to_contain_text("2024-01-01 to 2024-09-06")
    expect(page.locator(".data-findings")).to_contain_text("<b>age</b>: 1 value lies far from all others")

    control(page, "Kind", "tier").select_option(label="Category")
    expect(row(page, "tier")).to_contain_text("3 levels")
    with redrawn(page):
        page.click("[data-command=retrain]")
    expect(page.get_by_role("textbox", name="Date order")).to_have_value("month, day, year")
    page.click("[data-command=guess]")
    expect(control(page, "Kind", "tier")).to_have_value("number")


def test_a_file_that_does_not_open_can_be_read_another_way(visit):
    page = visit("/data")
    upload(page, "sales.csv", ["金额,次数", *(f"{i % 11},{i % 7}" for i in range(40))])
    pick(page.get_by_role("textbox", name="Encoding"), "utf-16")
    page.click("#data-read")
    expect(page.locator(".data-problem")).to_contain_text("That did not open")
    pick(page.get_by_role("textbox", name="Encoding"), "utf-8")
    page.click("#data-read")
    expect(control(page, "Role", "金额")).to_have_value("feature")


def test_a_table_with_nothing_to_train_on_is_put_right(visit):
    page = visit("/data")
    upload(page, "outcomes.csv", ["churn_risk,fee", *(f"0.{i * 7 % 31},3" for i in range(40))])
    expect(page.locator(".data-problem")).to_contain_text("No column can be trained on")
    control(page, "Role", "churn_risk").select_option(label="Feature")
    page.click("[data-command=retrain]")
    expect(page.locator(".data-problem")).to_have_count(0)
    expect(row(page, "churn_risk").locator(".data-say")).to_have_text("100%")


def test_a_scored_table_shows_the_models_choices_and_offers_no_edits(visit, sample_study):
    with launch(somlab.score(sample_study.model, sample_study.table.frame[:50]), port=0)[0] as server:
        page = visit("/data", on=server)
        expect(control(page, "Role", "Spend")).to_be_disabled()
        expect(page.locator("[data-command]")).to_have_count(0)
        page.goto("about:blank")


def test_a_purchase_log_becomes_customers(visit):
    page = visit("/data")
    lines = [f"K{i % 30},2024-03-{1 + i % 28:02},{1 + i * 7 % 23}.5,{'tea' if i % 4 else 'cups'}" for i in range(200)]
    upload(page, "log.csv", ["customer_id,date,amount,aisle", *lines])
    expect(page.locator(".data-preview")).to_contain_text("200 lines became 30 customers")
    pick(page.get_by_role("textbox", name="Shares by"), "aisle")
    expect(page.locator(".data-preview")).to_contain_text("share cups")
    with page.expect_download() as download:
        page.locator(".data-preview").get_by_role("button", name="CSV").click()
    assert pl.read_csv(download.value.path())["money"].sum() == sum(1.5 + i * 7 % 23 for i in range(200))
    page.click("#data-make-customers")
    expect(page.locator("#shell-table-name")).to_contain_text("Customers of log.csv30 rows")
    expect(control(page, "Role", "recency")).to_have_value("feature")


def test_the_sample_log_opens(visit):
    page = visit("/data")
    page.locator("details", has=page.locator("#data-sample-log")).locator("summary").click()
    page.click("#data-sample-log")
    expect(page.locator(".data-preview")).to_contain_text(f"{len(somlab.datasets.load('baskets')):,} lines became")


def test_many_columns_are_paged_and_found(visit):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(40, 65)), schema=[f"v{i}" for i in range(65)])
    with launch(somlab.analyze(frame, k=2), port=0)[0] as server:
        page = visit("/data", on=server)
        page.fill("#data-find", "v64")
        expect(page.locator(".data-columns tbody tr")).to_have_count(1)
        control(page, "Role", "v64").select_option(label="Ignored")
        expect(page.locator("#data-status")).to_contain_text("64 features")
        page.fill("#data-find", "")
        page.locator("#data-page").get_by_role("button", name="2").click()
        expect(page.locator(".data-columns tbody tr")).to_have_count(5)
        expect(control(page, "Role", "v64")).to_have_value("ignored")
        page.goto("about:blank")
