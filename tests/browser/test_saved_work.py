import io
import subprocess
import sys
from contextlib import contextmanager

import polars as pl
import pytest
import xlsxwriter

import somlab
from somlab.dashboards import saved as saving
from somlab.dashboards.launch import launch
from tests.browser.driving import choose, expect, go, names, press, saved, settled, upload


@pytest.fixture
def path(tmp_path, customers):
    customers.write_csv(path := tmp_path / "march.csv")
    return path


@contextmanager
def serving(page, *given):
    with launch(*given, port=0)[0] as server:
        page.goto(f"{server.origin}/segments?token={server.token}")
        yield settled(page)
        page.goto("about:blank")


def rename(page, name):
    names(page).first.fill(name)
    names(page).first.press("Enter")
    expect(settled(page).locator("#shell-saved")).to_have_text("Saved")


def test_work_is_resumed_after_a_kill_and_can_be_started_afresh(page, path):
    command = [sys.executable, "-c", "from somlab.cli import main; main()", "explore", path, "--no-browser", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            page.goto(process.stdout.readline().split()[-1].replace("/?", "/data?"))
            settled(page).get_by_label("Role of plan").select_option(label="Ignored")
            go(page, "Segments")
            page.get_by_label("Note on segment 0").fill("Call in May")
            rename(page, "Regulars")
        finally:
            process.kill()

    with serving(page, path):
        expect(page.locator("#shell-remark")).to_contain_text("Resumed your work")
        expect(names(page).first).to_have_value("Regulars")
        expect(page.get_by_label("Note on segment 0")).to_have_value("Call in May")
        go(page, "Data")
        expect(page.locator("#data-status")).to_contain_text("not yet on the map: plan")
        go(page, "Segments")
        press(page, "Start afresh", "#shell-remark")
        expect(names(settled(page)).first).not_to_have_value("Regulars")
    assert ["Regulars" in work.segments for work in saving.recent()] == [False, True]


def test_tabs_keep_their_own_work_and_the_menu_opens_and_deletes_it(page, path):
    with serving(page, path):
        rename(page, "Mine")
        twin = page.context.new_page()
        twin.goto(page.url)
        rename(twin, "The twin's")
        twin.close()
        names(page).nth(1).fill("Left unfinished")
        page.reload()
        expect(names(page).nth(1)).to_have_value("Left unfinished")
        settled(page)

    with serving(page, somlab.datasets.path("iris")):
        page.click("#shell-table > summary")
        expect(page.locator("#shell-recent .menu-row")).to_have_count(2)
        page.get_by_role("button", name="The twin's").click()
        expect(names(page).first).to_have_value("The twin's")
        page.click("#shell-table > summary")
        page.locator(".menu-row", has_text="Mine").get_by_role("button", name="Delete").click()
        expect(page.locator("#shell-recent .menu-row")).to_have_count(1)
    assert [work.segments[0] for work in saving.recent()] == ["The twin's"]


def test_an_uploaded_model_takes_a_workbook_whose_sheet_can_be_chosen(visit, study, april):
    book = io.BytesIO()
    with xlsxwriter.Workbook(book) as workbook:
        april.write_excel(workbook, "April")
        april.head(50).write_excel(workbook, "May")
    page = upload(visit(), "shared.somlab", study.rename(None, 0, "Regulars").model.to_bytes())
    expect(page.get_by_text("The model's map")).to_be_visible()
    go(upload(page, "months.xlsx", book.getvalue()), "Data")
    choose(page, "Sheet", "May")
    press(page, "Read again")
    go(page, "Segments")
    table = pl.read_csv(saved(page, "CSV", "#segments-hand-over"))
    assert table["cell"].to_list() == somlab.score(study.model, april.head(50)).cells.tolist()
    expect(names(page).first).to_have_value("Regulars")


def test_a_name_typed_while_the_server_is_down_goes_through_once_it_is_back(chromium, path):
    with chromium.new_context() as context:  # unwatched, since the browser logs each request that fails
        page = context.new_page()
        page.set_default_timeout(60_000)
        with launch(path, port=0)[0] as server:
            page.goto(f"{server.origin}/segments?token={server.token}")
            rename(page, "Before")
        names(page).nth(1).fill("While down")
        names(page).nth(1).press("Enter")
        expect(page.locator("#notice")).to_contain_text("does not answer")
        with launch(path, port=server.port)[0] as server:
            context.request.get(server.url)
            expect(page.locator(".xtick", has_text="While down")).to_be_visible()
            expect(names(settled(page)).first).to_have_value("Before")
