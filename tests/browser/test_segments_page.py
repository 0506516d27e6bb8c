import io
import sqlite3

import polars as pl
from PIL import Image

import somlab
from tests.browser.driving import choose, expect, go, names, press, saved

HAND_OVER = "#segments-hand-over"


def test_rename_merge_split_undo_and_hand_over(visit, sample_study):
    page = visit("/segments")
    expect(names(page)).to_have_count(5)
    expect(page.locator(".segment").first).to_contain_text(sample_study.stability().verdicts[0].capitalize())
    expect(page.locator(".segments-outliers")).to_contain_text("where the most similar rows have")

    names(page).first.fill("<b>Regulars</b>")
    names(page).first.press("Enter")
    expect(page.locator(".xtick").first).to_contain_text("<b>Regulars</b>")
    for place in (3, 4):
        page.get_by_role("checkbox", name="Merge").nth(place).check()
    press(page, "Merge ticked")
    expect(names(page)).to_have_count(4)
    assert pl.read_csv(saved(page, "CSV", HAND_OVER))["segment"].to_list() == sample_study.labels().clip(max=3).tolist()
    model = somlab.load_model(saved(page, "Model"), name="saved.somlab")
    assert model.partitions[sample_study.lead].names[0] == "<b>Regulars</b>"

    press(page, "Undo")
    expect(names(page)).to_have_count(5)
    page.get_by_role("button", name="Split").nth(1).click()
    table = pl.read_csv(saved(page, "CSV", HAND_OVER))
    assert table["segment"].to_list() == sample_study.split(None, 1).labels().tolist()
    expect(names(page)).to_have_count(6)


def test_the_lead_is_named_with_its_reason_and_another_can_be_handed_over(visit, sample_study):
    page, other = visit("/segments"), next(key for key in sample_study.partitions if key != sample_study.lead)
    expect(page.locator("#segments-reason")).to_have_text(sample_study.lead_reason)
    page.get_by_label("Lead").select_option(other)
    assert pl.read_csv(saved(page, "CSV", HAND_OVER))["segment"].to_list() == sample_study.labels(other).tolist()
    expect(names(page).first).to_have_value(sample_study.partition(other).names[0])

    go(page, "Map")
    choose(page, "Partition", sample_study.partition().title)
    press(page, "Hand this one over instead")
    expect(page.locator("#map-partition option:checked")).to_have_text(f"★ {sample_study.partition().title}")


def test_the_report_has_the_typed_words_and_draws_offline(visit, tmp_path):
    page = visit("/data")
    page.click("#data-wording > summary")
    page.get_by_label("The rows are").fill("homes")
    page.get_by_label("Label of Spend").fill("Yearly outlay")
    page.get_by_label("Unit of Spend").fill("€")
    go(page, "Segments")
    page.get_by_label("Title").fill("Whom to call in May")
    page.get_by_label("Note on segment 1").fill("Send a <voucher>.")
    (report := tmp_path / "report.html").write_bytes(saved(page, "Report"))
    page.goto(report.as_uri())
    for words in ("Whom to call in May", "Send a <voucher>.", "homes", "Yearly outlay", "€"):
        expect(page.locator("body")).to_contain_text(words)


def test_sql_slides_profiles_and_the_slim_table_are_handed_over(visit, sample_study):
    page, frame = visit("/segments"), sample_study.table.frame
    page.click("#segments-sql > summary")
    page.get_by_label("Table", exact=True).fill("homes")
    choose(page, "Database", "SQLite")
    query = saved(page, "Save the query").decode()
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE homes ({', '.join(f'[{name}]' for name in frame.columns)})")
    database.executemany(f"INSERT INTO homes VALUES ({', '.join('?' * frame.width)})", frame[:200].rows())
    assert [row[-2] for row in database.execute(query)] == sample_study.labels()[:200].tolist()
    database.close()

    assert Image.open(io.BytesIO(saved(page, "Slide", ".segment:first-child"))).size == (1920, 1080)
    assert len(pl.read_excel(saved(page, "Excel", HAND_OVER), sheet_name="Profiles")) == 5
    page.click("#segments-more > summary")
    with page.expect_download() as download:
        page.get_by_role("button", name="Slim CSV").click()
    assert pl.read_csv(download.value.path()).columns == sample_study.assignments(slim=True).columns
