import numpy as np
import polars as pl

import somlab
from somlab import phrases
from somlab.dashboards.launch import launch
from tests.browser.driving import choose, expect, go, press, saved, settled, upload


def control(page, field, column):
    return page.locator(f'[aria-label="{field} of {column}"]')


def row(page, column):
    return page.locator(".data-columns tbody tr").filter(has=control(page, "Role", column))


def test_edits_show_at_once_outlast_a_reload_and_are_trained_on(visit, sample_study):
    page = visit("/data")
    expect(row(page, "Spend")).to_contain_text("log, then z-score")
    control(page, "Role", "Visits").select_option(label="Describe only")
    expect(control(page, "Weight", "Visits")).to_be_hidden()
    control(page, "Scaling", "Spend").select_option(label="Z-score")
    expect(row(page, "Spend")).not_to_contain_text("log, then")
    page.reload()
    expect(page.locator("#data-status")).to_contain_text("not yet on the map: Spend and Visits")

    control(page, "Weight", "Spend").fill("3")
    press(page, "Retrain")
    expect(page.locator("#data-status")).to_have_text("11 features, 4 describe-only, 0 ignored.")
    expect(control(page, "Weight", "Spend")).to_have_value("3")
    described = [*sample_study.options["describe"], "Visits"]
    alike = sample_study.retrain(describe=described, scaling={"Spend": "standard"}, weights={"Spend": 3})
    expect(row(page, "Spend").locator(".data-say")).to_have_text(phrases.percent(alike.preparation.influence["Spend"]))

    press(page, "Back to the guesses")
    expect(control(page, "Role", "Visits")).to_have_value("feature")
    press(page, "Discard")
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
    choose(page, "Date order", "month, day, year")
    page.click("#data-read")
    expect(row(page, "day")).to_contain_text("2024-01-01 to 2024-09-06")
    expect(page.locator(".data-findings")).to_contain_text("<b>age</b>: 1 value lies far from all others")

    control(page, "Kind", "tier").select_option(label="Category")
    expect(row(page, "tier")).to_contain_text("3 levels")
    press(page, "Retrain")
    expect(settled(page).get_by_label("Date order")).to_have_value("mdy")
    press(page, "Back to the guesses")
    expect(control(page, "Kind", "tier")).to_have_value("number")


def test_a_file_that_does_not_open_can_be_read_another_way(visit):
    page = visit("/data")
    upload(page, "sales.csv", ["金额,次数", *(f"{i % 11},{i % 7}" for i in range(40))])
    page.get_by_label("Encoding").fill("utf-16")
    page.click("#data-read")
    expect(page.locator("#data-problem")).to_contain_text("That did not open")
    page.get_by_label("Encoding").fill("utf-8")
    page.click("#data-read")
    expect(control(page, "Role", "金额")).to_have_value("feature")


def test_a_table_with_nothing_to_train_on_is_put_right(visit):
    page = visit("/data")
    upload(page, "outcomes.csv", ["churn_risk,fee", *(f"0.{i * 7 % 31},3" for i in range(40))])
    expect(page.locator("#data-problem")).to_contain_text("No column can be trained on")
    control(page, "Role", "churn_risk").select_option(label="Feature")
    press(page, "Retrain")
    expect(page.locator("#data-problem")).to_have_count(0)
    expect(row(page, "churn_risk").locator(".data-say")).to_have_text("100%")


def test_a_scored_table_shows_the_models_choices_and_offers_no_edits(visit, sample_study):
    with launch(somlab.score(sample_study.model, sample_study.table.frame[:50]), port=0)[0] as server:
        page = visit("/data", on=server)
        expect(control(page, "Role", "Spend")).to_be_disabled()
        expect(page.locator("#data-train")).to_have_count(0)
        page.goto("about:blank")


def test_a_purchase_log_becomes_customers(visit):
    page = visit("/data")
    lines = [f"K{i % 30},2024-03-{1 + i % 28:02},{1 + i * 7 % 23}.5,{'tea' if i % 4 else 'cups'}" for i in range(200)]
    upload(page, "log.csv", ["customer_id,date,amount,aisle", *lines])
    expect(page.locator(".data-preview")).to_contain_text("200 lines became 30 customers")
    choose(page, "Shares by", "aisle")
    expect(page.locator(".data-preview")).to_contain_text("share cups")
    assert pl.read_csv(saved(page, "CSV", ".data-preview"))["money"].sum() == sum(1.5 + i * 7 % 23 for i in range(200))
    page.click("#data-make-customers")
    expect(page.locator("#shell-table-name")).to_contain_text("Customers of log.csv30 rows")
    expect(control(page, "Role", "recency")).to_have_value("feature")


def test_a_doubtful_discount_is_asked_about(visit):
    page = visit("/data")
    lines = [f"K{i % 30},2024-03-{1 + i % 28:02},{40 + i % 9},{i % 3 * 5}" for i in range(90)]
    upload(page, "log.csv", ["customer_id,date,price,Discount", *lines])
    expect(page.locator("#data-customers")).to_contain_text("could be percentages or money")
    choose(page, "The discount is", "money")
    expect(page.locator(".data-preview")).to_contain_text("taken off the price, as money")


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
        press(page, "2", ".pager")
        expect(page.locator(".data-columns tbody tr")).to_have_count(5)
        expect(control(page, "Role", "v64")).to_have_value("ignored")
        page.goto("about:blank")


def test_roles_weights_and_pending_edits_outlast_reading_again_a_failed_upload_and_undo(visit):
    page = visit("/data")
    upload(page, "odd.csv", ["age~fee~calls", *(f"{20 + i * 7 % 31}~{i * 5 % 17}~{i * 3 % 11}" for i in range(60))])
    page.get_by_label("Separator").fill("~")
    press(page, "Read again")
    control(page, "Role", "calls").select_option(label="Describe only")
    press(page, "Retrain")
    control(page, "Weight", "fee").fill("2.5")
    page.get_by_label("Encoding").fill("cp1252")
    for step in (
        lambda: press(page, "Read again"),
        lambda: (upload(page, "empty.csv", ""), press(page, "Undo")),
        lambda: press(page, "Undo"),
    ):
        step()
        expect(settled(page).locator("#data-status")).to_contain_text("not yet on the map: fee")
        expect(control(page, "Weight", "fee")).to_have_value("2.5")
        expect(control(page, "Role", "calls")).to_have_value("describe")


def test_answers_are_put_in_order_and_rows_weighted(visit):
    page = visit("/data")
    tiers = ["blue", "red", "green"]
    upload(page, "survey.csv", ["age,tier,w", *(f"{20 + i * 7 % 31},{tiers[i % 3]},{1 + i % 4}" for i in range(90))])
    control(page, "Kind", "tier").select_option(label="Ordered")
    row(page, "tier").locator("summary").click()
    press(page, "red", ".data-scale")
    expect(page.locator(".data-scale button")).to_have_text(["blue", "red", "green"])
    choose(page, "Row weights", "w")
    page.get_by_label("Learn each column's say").uncheck()
    press(page, "Retrain")
    go(page, "Segments")
    page.click("#segments-more > summary")
    with page.expect_download() as download:
        page.get_by_role("button", name="Python").click()
    code = download.value.path().read_text()
    assert "['blue', 'red', 'green']" in code and "row_weights='w'" in code and "learn_weights=False" in code


def test_an_outcome_named_on_the_page_comes_first_and_is_on_the_cards(visit, customers):
    page = upload(visit("/data"), "customers.csv", customers.rename({"churn": "gone"}).write_csv())
    choose(page, "Outcome", "gone")
    choose(page, "Value", "spend")
    expect(control(page, "Role", "gone")).to_have_value("describe")
    press(page, "Retrain")
    go(settled(page), "Map")
    expect(page.locator("#page h2").first).to_have_text("Where gone is high")
    expect(page.locator("#map-outcome .cells-overlay")).to_be_in_viewport()
    go(page, "Segments")
    table = pl.read_csv(saved(page, "CSV", "#segments-hand-over"))
    rate = table.filter(segment=0)["gone"].mean()
    expect(page.locator(".segment .outcome").first).to_contain_text(f"{phrases.percent(rate)} gone")
