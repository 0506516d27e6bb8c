import polars as pl

import somlab
from somlab.dashboards.launch import launch
from tests.browser.driving import center, click, expect, go, names, press, saved, settled, upload


def open_other(page, button, frame):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files({"name": "other.csv", "mimeType": "text/csv", "buffer": frame.write_csv().encode()})
    return settled(page)


def listed(page):
    return pl.read_csv(saved(page, "CSV", "#change-rows"), schema_overrides={"customer_id": pl.String})


def test_each_part_of_the_change_selects_and_saves_its_rows(visit, study, customers, april):
    later = april[40:]
    after = somlab.score(study.model, later)
    with launch(study, port=0)[0] as server:
        page = open_other(visit("/change", on=server), "Open a later file", later)
        expect(page.locator("#change-sentences")).to_contain_text("40 left")
        press(page, "Left", "#change-moves")
        assert listed(page)["customer_id"].to_list() == customers["customer_id"][:40].to_list()

        page.locator("#change-moves tbody tr").first.locator(".change-entry").nth(1).click()
        moved = (study.labels()[40:] == 0) & (after.labels() == 1)
        assert listed(page)["customer_id"].to_list() == later["customer_id"].filter(moved).to_list()

        page.get_by_role("button", name="Filled:").click()
        assert len(listed(page)) == after.hits[study.drift(after).filled_cells].sum() > 0

        press(page, "Clear the selection")
        click(page, *center(settled(page).locator("#change-shares .barlayer .point").last))
        name, size = after.partition().names[2], after.partition().sizes[2]
        expect(page.locator("#change-rows h2")).to_have_text(f"{name}: {size} rows")
        assert b"40 left" in saved(page, "Report")
        page.goto("about:blank")


def test_a_model_alone_gives_shares_and_names_a_shifted_column_first(visit, study, customers, april):
    with launch(somlab.score(study.model, april.with_columns(pl.col("spend") * 100)), port=0)[0] as server:
        page = visit(on=server)
        expect(page.locator("#map-banners > :first-child")).to_contain_text("spend")
        go(page, "Change")
        expect(page.locator(".change-head .alarm")).to_contain_text("spend")
        expect(page.locator("#change-shares .barlayer")).to_be_attached()
        expect(page.locator("#change-moves")).to_have_count(0)
        expect(open_other(page, "Open an earlier file", customers).locator("#change-moves")).to_be_visible()
        page.goto("about:blank")


def test_a_log_is_cut_at_two_dates_and_its_model_takes_the_next_log(visit):
    def log(year):
        lines = (f"K{i * i % 61},{year}-{1 + i % 12:02}-{1 + i % 28:02},{1 + i * 7 % 23}.5" for i in range(400))
        return ["customer_id,date,amount", *lines]

    page = upload(visit("/data"), "log.csv", log(2024))
    press(page, "Map these customers")
    go(settled(page), "Change")
    page.get_by_label("From", exact=True).fill("2024-06-30")
    page.get_by_label("To", exact=True).fill("2024-12-31")
    expect(page.locator(".change-head h2")).to_have_text("From 2024-06-30 to 2024-12-31")
    expect(page.locator("#change-moves")).to_be_visible()

    go(page, "Segments")
    names(page).first.fill("Regulars")
    page.click("#segments-more > summary")
    assert "read_table('log.csv'" in saved(page, "Python A few lines that give this study again.").decode()
    upload(upload(page, "log.somlab", saved(page, "Model")), "next.csv", log(2025))
    expect(page.locator("#shell-table-name")).to_contain_text("31 rows")
    expect(names(page).first).to_have_value("Regulars")
