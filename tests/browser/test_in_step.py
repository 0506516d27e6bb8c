"""A user who never waits, on a line that holds up requests and answers, the earlier ones longest."""

import threading

import polars as pl
import pytest

import somlab
from tests.browser.driving import expect, go, map_drawn, names, press, saved, settled

BAD_LINE = """
  const [plain, delays] = [fetch, [300, 120, 0]];
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  let count = 0;
  window.line = { open: Promise.resolve(), toLose: 0 };
  window.fetch = async (address, options) => {
    if (!String(address).includes("/api/")) return plain(address, options);
    const delay = delays[count++ % delays.length];
    await pause(delay / 2);
    const answer = await plain(address, options);
    await Promise.all([line.open, pause(delay)]);
    if (line.toLose > 0 && line.toLose--) throw new TypeError("lost");
    return answer;
  };
"""


@pytest.fixture
def visit(visit, page):
    page.add_init_script(BAD_LINE)
    return visit


@pytest.fixture
def training_may_end(monkeypatch):
    released, analyze = threading.Event(), somlab.analyze
    monkeypatch.setattr(somlab, "analyze", lambda *given, **options: released.wait(300) and analyze(*given, **options))
    yield released
    released.set()


def hold_answers(page):
    page.evaluate("void (line.open = new Promise((done) => (line.release = done)))")


def release_answers(page):
    page.evaluate("line.release()")


def cards_page(visit):
    page = visit("/segments")
    expect(names(page)).to_have_count(5)
    return settled(page)


def train(page, down, across):
    page.click("#map-settings > summary")
    page.get_by_label("Cells down").fill(str(down))
    page.get_by_label("Cells across").fill(str(across))
    page.click("#map-train")


def set_k(page, k):
    page.fill("#map-k", str(k))
    page.press("#map-k", "Enter")


def expect_map(page, n_cells, k):
    expect(settled(page).locator(".map-segment")).to_have_count(k)
    expect(page.locator("#map-k")).to_have_value(str(k))
    cells = "document.querySelector('#map-maps .cells-figure')?.layout.meta.cells"
    page.wait_for_function(f"{cells}?.positions.length === {n_cells}")


def test_k_waits_for_a_training_and_each_is_a_step_of_its_own(visit, sample_study, training_may_end):
    page = map_drawn(visit())
    train(page, 12, 12)
    set_k(page, 3)
    expect(page.locator("#job")).to_contain_text("Then 1 more step")
    expect(page.locator("#map-k")).to_have_value("3")
    training_may_end.set()
    expect_map(page, 144, 3)
    page.keyboard.press("Control+z")
    expect_map(page, 144, 5)

    hold_answers(page)
    for step in ("Redo", "Undo", "Undo"):
        press(page, step)
    release_answers(page)
    expect_map(page, sample_study.grid.n_cells, 5)
    page.locator(".map-segment").nth(1).click()
    expect(page.locator("#map-profile h2")).to_contain_text(f"{sample_study.partition().sizes[1]:,} rows")


def test_a_name_typed_during_a_training_lives_on(visit, training_may_end):
    page = map_drawn(visit())
    page.click("#map-settings > summary")
    page.click("#map-train")
    go(page, "Segments")
    names(page).nth(2).fill("Regulars")
    names(page).nth(2).press("Enter")
    expect(page.locator("#shell-saved")).to_have_text("Saved")
    training_may_end.set()
    expect(settled(page).locator("#shell-undo")).to_have_attribute("title", "Undo: training a new map")
    expect(names(page).nth(2)).to_have_value("Regulars")


def test_names_typed_without_enter_reach_every_file(visit, sample_study):
    page = cards_page(visit)
    names(page).nth(0).fill("First")
    names(page).nth(1).fill("Second")
    names(page).nth(2).click()
    names(page).nth(2).fill("Thi")
    expect(page.locator(".xtick", has_text="Second")).to_be_visible()  # the answers came while the third was typed
    page.keyboard.type("rd")
    table = pl.read_csv(saved(page, "CSV", "#segments-hand-over"))
    assert table.unique("segment").sort("segment")["segment_name"].to_list()[:3] == ["First", "Second", "Third"]
    names(page).nth(3).fill("Fourth")
    model = somlab.load_model(saved(page, "Model"), name="saved.somlab")
    assert model.partitions[sample_study.lead].names[:4] == ("First", "Second", "Third", "Fourth")
    names(page).nth(4).fill("Fifth")
    assert b"Fifth" in saved(page, "Report")


def test_ticks_a_name_and_a_merge_all_count_and_a_stale_card_is_refused(visit, sample_study):
    page = cards_page(visit)
    hold_answers(page)
    for place in (0, 1):
        page.get_by_role("checkbox", name="Merge").nth(place).check()
    names(page).first.fill("Both")
    press(page, "Merge ticked")
    page.get_by_role("button", name="Split").nth(2).click()  # by then, number 2 is another segment
    release_answers(page)
    expect(page.locator("#notice")).to_contain_text("The segments changed")
    expect(names(settled(page))).to_have_count(4)
    expect(names(page).first).to_have_value("Both")

    names(page).last.fill("Last")
    names(page).last.press("Enter")
    page.keyboard.press("Control+z")
    expect(names(settled(page)).last).to_have_value(sample_study.partition().names[4])
    expect(names(page)).to_have_count(4)
    expect(page.locator("#notice")).to_be_hidden()


def test_a_file_saved_straight_after_a_selection_holds_that_selection(visit, sample_study):
    page = map_drawn(visit())
    page.locator(".map-segment").nth(0).click()
    expect(page.locator("#map-rows td").first).to_be_visible()
    hold_answers(page)
    page.locator(".map-segment").nth(3).click()
    with page.expect_download() as download:
        press(page, "CSV")
        release_answers(page)
    assert pl.read_csv(download.value.path())["segment"].to_list() == [3] * sample_study.partition().sizes[3]


def test_a_command_whose_answer_is_lost_is_done_once(visit):
    page = cards_page(visit)
    for name in ("One", "Two"):
        names(page).first.fill(name)
        names(page).first.press("Enter")
    settled(page).evaluate("line.toLose = 1")
    press(page, "Undo")
    expect(names(settled(page)).first).to_have_value("One")
    expect(page.locator("#notice")).to_be_hidden()


def test_a_name_typed_on_a_card_from_before_a_merge_reaches_its_own_segment(visit):
    page = cards_page(visit)
    hold_answers(page)
    for place in (0, 1):
        page.get_by_role("checkbox", name="Merge").nth(place).check()
    press(page, "Merge ticked")
    names(page).nth(3).fill("Fourth of five")
    names(page).nth(3).press("Enter")
    release_answers(page)
    expect(names(settled(page))).to_have_count(4)
    expect(names(page).nth(2)).to_have_value("Fourth of five")
