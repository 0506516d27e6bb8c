import threading

import pytest

from somlab.study import Study

expect = pytest.importorskip("playwright.sync_api").expect


def in_use(page):
    return page.locator('.many-numbers [aria-pressed="true"]')


def test_the_suggestion_and_verdict_do_not_wait_for_the_curves(visit, sample_study, monkeypatch):
    released, choose_k = threading.Event(), Study.choose_k
    monkeypatch.setattr(Study, "choose_k", lambda *given: released.wait(120) and choose_k(*given))
    try:
        page = visit("/how-many")
        expect(page.locator("#many-reason")).to_have_text(sample_study.suggestion.reason)
        expect(page.get_by_text(sample_study.structure_evidence.sentence)).to_be_visible()
        expect(page.locator("#many-valleys .barlayer .point").first).to_be_attached()
        expect(page.locator(".many-curves .waiting")).to_be_visible()
    finally:
        released.set()
    expect(page.locator("#many-curves")).to_contain_text("Davies-Bouldin")
    expect(page.locator(".many-scores .swatch")).to_have_count(5)


def test_a_number_is_adopted_by_button_keyboard_and_figure_and_undone(visit, sample_study):
    page, suggested = visit("/how-many"), sample_study.suggestion.k
    page.get_by_role("button", name=f"Use {suggested} instead of 5").click()
    expect(in_use(page)).to_have_text(str(suggested))

    stable = sample_study.suggestion.stable
    expect(page.locator("#many-stable .textpoint", has_text=f"{stable[0]} segments").first).to_be_visible()

    page.get_by_role("button", name="Use 9 segments").press("Enter")
    expect(in_use(page)).to_have_text("9")

    silhouette_at_12 = page.locator("#many-curves .subplot.x3y3 .scatterlayer .point").nth(10)
    silhouette_at_12.hover(force=True)
    expect(page.locator("#many-curves .hovertext")).to_contain_text("k = 12")
    silhouette_at_12.click(force=True)
    expect(in_use(page)).to_have_text("12")

    page.get_by_role("button", name="Undo").click()
    expect(in_use(page)).to_have_text("9")
