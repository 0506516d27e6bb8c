import html
import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from PIL import Image

import somlab
from somlab.report import report_html, slides, trust_sentence, write_slides
from tests.customers import make_customers

MARKUP = "</script><b>x</b> %{y} {{7*7}}"


@pytest.fixture(scope="module")
def odd():
    frame = make_customers(400)[0]
    frame = frame.with_columns(frame["spend"].clone().scatter(7, 654_321))
    study = somlab.analyze(frame.rename({"visits": MARKUP}), k=3, describe=["churn", "plan"]).with_lead("som")
    study = study.rename("som", 0, MARKUP).annotate("som", 1, MARKUP).with_wording(title=MARKUP)
    return study.with_cells("som", [np.flatnonzero(study.hits == 1)[0]], "Alone")


@pytest.fixture(scope="module")
def worded(study):
    wording = {"title": "Spring review", "noun": "customers", "labels": {"spend": "Yearly spend"}}
    return study.with_wording(**wording, units={"spend": "€"}).annotate(None, 1, "Call them first")


def text_of(page, start='id="overview"', end="</section>"):
    part = page[page.index(start) :].partition(end)[0]
    return " ".join(re.sub(r"<script.*?</script>|<[^>]*>", " ", part, flags=re.S).split())


def test_page_one_stands_alone_in_the_users_words(worded, customers):
    page = report_html(worded)
    first, spend = text_of(page), customers["spend"]
    for segment, name in enumerate(worded.partition().names):
        members = worded.labels() == segment
        figures = f"{members.sum()} {members.mean():.0%} {spend.filter(members).sum() / spend.sum():.0%}"
        assert re.search(f"{name} .*?{figures}", first)
    for words in ("Spring review", "600 customers in 3 segments", "Share of Yearly spend", "Call them first"):
        assert words in first
    assert trust_sentence(worded) in first
    assert not re.search("ARI|density|SSE|k-means", first)
    assert "€" in text_of(page, "<article", "</section>") and worded.lead_reason in html.unescape(
        text_of(page, "Appendix")
    )


def test_the_sentence_on_trust_is_about_the_partition_on_show(study):
    finer = study.with_method("kmeans", 8)
    assert "every segment comes back" in trust_sentence(finer)
    assert "with care" in trust_sentence(finer, "kmeans8")
    assert "could not be measured" in trust_sentence(study.with_partition("plan", "plan"), "plan")


def test_a_structure_that_could_not_be_tested_is_not_one_cloud(study, monkeypatch):
    untested = replace(study.structure_evidence, verdict="untested", sentence="There are too few rows.")
    monkeypatch.setattr(somlab.Study, "structure_evidence", untested)
    assert "could not be tested" in text_of(page := report_html(study)) and "one cloud" not in page.lower()


def test_users_text_stays_text(odd):
    page = report_html(odd, include_rows=True)
    assert "<b>x</b>" not in page
    assert "&lt;/script&gt;&lt;b&gt;x&lt;/b&gt; %{y} {{7*7}}" in page
    assert MARKUP in "".join(ElementTree.fromstring(slides(odd)[0].svg).itertext())


def test_thin_cells_and_segments_have_no_figures(odd):
    page, thin = report_html(odd), np.flatnonzero((odd.hits > 0) & (odd.hits < 5))
    assert "Under 5 rows, so no figures are shown." in page
    sheets = [json.loads(data) for data in re.findall(r'<script type="application/json">(.*?)</script>', page)]
    of_rows = [frame[3] for sheet in sheets[1:] for frame in sheet]
    assert len(of_rows) > len(odd.columns)
    assert {values[cell] for values in of_rows for cell in thin} == {"Under 5 rows"}


def test_a_card_says_how_much_of_its_segment_is_known(customers):
    gapped = customers.with_columns(customers["age"].clone().scatter(np.arange(0, 600, 2), None))
    study = somlab.analyze(gapped, k=3, features=["age", "spend", "visits", "region"])
    for card in study.cards(stability=False):
        known = gapped.filter(study.labels() == card.segment)["age", "spend", "visits", "region"].count()
        assert card.known == pytest.approx(sum(known.row(0)) / 4 / card.size)
        assert f"{card.known:.0%} of its values" in report_html(study)


def test_percentages_are_shown_as_they_were_typed(customers, tmp_path):
    customers.with_columns(discount=pl.col("age").cast(str) + "%").write_csv(tmp_path / "customers.csv")
    study = somlab.analyze(tmp_path / "customers.csv", k=3)
    texts = dict(study.contrast(study.labels() == 0)["column", "text"].rows())
    assert texts["discount"] == texts["age"] + "%"


def test_an_outcome_is_on_page_one_on_each_card_and_on_the_slides(customers):
    study = somlab.analyze(customers, k=3, outcome="churn", value="spend")
    page, pictures = report_html(study), slides(study)
    for segment in range(3):
        rate = f"{customers.filter(study.labels() == segment)['churn'].mean():.0%}"
        assert (
            rate in text_of(page) and f"{rate} churn" in text_of(page, "<article") and rate in pictures[1 + segment].svg
        )
    assert study.outcome.hot_spots[0].rule.text in html.unescape(text_of(page, "Whom to act on"))


def test_names_that_do_not_fit_on_the_map_give_way_to_numbers(study):
    wordy = study.with_k(6)
    for segment in range(6):
        wordy = wordy.rename(None, segment, f"Customers of the kind {segment}, who " + "come and go " * 6)
    first = text_of(report_html(wordy))
    assert "…" not in first and all(name in first for name in wordy.partition().names)


def test_the_page_on_change_has_shares_columns_and_moves(study, april):
    drift = study.drift(april[50:])
    text = text_of(report_html(study, drift=drift), "What changed")
    assert f"{drift.shares['share_after'][2]:.1%}" in text and drift.moved[0].label in text
    assert " ".join(str(value or "·") for value in drift.from_to.row(0)) in text


def test_the_overview_and_each_card_are_slides(worded, tmp_path):
    paths = write_slides(worded, tmp_path / "slides", format="svg")
    assert [path.stem for path in paths] == ["overview", "segment-0", "segment-1", "segment-2"]
    assert "Call them first" in paths[2].read_text(encoding="utf-8")
    picture = Image.open(io.BytesIO(slides(worded)[0].png(640))).convert("L")
    assert picture.size == (640, 360)
    assert np.array(picture)[20:40].min() < 80  # the title was lettered


def test_a_report_never_overwrites_its_table(tmp_path):
    make_customers(50)[0].write_csv(path := tmp_path / "customers.csv")
    with pytest.raises(somlab.InputError, match="is an input"):
        somlab.write_report(somlab.analyze(path, k=2), path)
