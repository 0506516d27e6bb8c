"""What the user chooses and types, and how it lasts."""

import numpy as np
import polars as pl
import pytest

import somlab
from somlab.study import resume


def lost(study):
    return [name for note in study.remarks if note.topic == "lost names" for name in note.details["names"]]


def named_by_truth(study, truth, key=None):
    for group, name in enumerate(["Young", "Rich", "Old"]):
        study = study.rename(key, int(np.bincount(study.labels(key)[truth == group]).argmax()), name)
    return study


@pytest.fixture(scope="module")
def named(study, truth):
    return named_by_truth(study.with_lead("kmeans"), truth).annotate(None, "Old", "Call them")


def share_called(study, rows, name):
    return (study.assignments()["segment_name"].to_numpy()[rows] == name).mean()


def test_none_means_the_lead_and_the_model_keeps_it(study, april):
    led = study.with_method("kmeans", 5).with_lead("kmeans5")
    scored = somlab.score(somlab.load_model(led.model.to_bytes()), april)
    assert (scored.lead, scored.k, len(scored.sizes()), scored.lead_reason) == ("kmeans5", 5, 5, led.lead_reason)
    assert scored.assignments()["segment"].to_list() == scored.labels("kmeans5").tolist()
    assert study.with_lead("fcm").retrain(shape=(6, 6)).lead == study.with_lead("fcm").with_k(2).lead == "fcm"


def test_prepare_gives_the_say_that_analyze_will(study, customers):
    assert somlab.study.prepare(customers, **study.options).influence == study.preparation.influence


def test_a_lead_that_cannot_label_new_rows_gives_way_and_says_so(study, april):
    scored = somlab.score(study.with_method("ward").with_lead("ward").model, april)
    assert scored.lead == "som" and "Ward" in scored.lead_reason


def test_names_follow_through_a_retrain_also_to_another_lead(named, truth):
    again = named.retrain(cell_shape="rectangular", lead="som")
    assert share_called(again, truth == 2, "Old") == share_called(again, truth == 0, "Young") == 1
    assert again.partition().segment_notes[again.partition().number("Old")] == "Call them"
    assert not lost(again)


def test_names_follow_to_next_months_table(named, april):
    later = somlab.analyze(april, k=3, features=named.preparation.features).with_names_of(named)
    assert share_called(later, (april["age"] > 55).to_numpy(), "Old") == 1


def test_a_new_k_keeps_the_names_that_live_on_and_reports_the_rest(named, truth):
    whole = named.with_k(1)
    assert lost(whole) == ["Young", "Rich", "Old (Call them)"]
    finer = named.with_k(4)
    assert share_called(finer, truth == 2, "Old") == 1
    assert sorted([*lost(finer), *{"Young", "Rich", "Old"} & {*finer.partition().names}]) == ["Old", "Rich", "Young"]


def test_a_merge_keeps_the_name_of_its_main_part_and_all_notes(named):
    merged = named.merge(None, ["Young", "Old"])
    assert (merged.partition().names, merged.partition().segment_notes) == (("Young", "Rich"), ("Call them", ""))
    assert lost(merged) == ["Old"]


@pytest.mark.parametrize("key", ["som", "kmeans", "fcm"])
def test_a_split_undoes_a_merge_and_is_saved(study, customers, truth, key):
    split = study.merge(key, [1, 2], "Both").split(key, "Both", "Smaller")
    assert (split.labels(key) == study.labels(key)).all()
    assert split.partition(key).names[1:] == ("Both", "Smaller")
    scored = somlab.score(somlab.load_model(split.model.to_bytes()), customers)
    assert scored.assignments("churn").equals(split.assignments("churn"))


def test_a_segment_of_one_cell_cannot_be_split(study):
    with pytest.raises(somlab.InputError, match="two cells"):
        study.with_cells("som", [study.hits.argmax()], "One").split("som", "One")


def test_a_new_k_makes_no_twins(study):
    both = study.with_method("ward").with_method("ward", 7).with_k(7)
    assert list(both.partitions) == ["som", "kmeans", "fcm", "ward"]
    assert both.partition("ward7") is both.partition(both.key_of("ward", 7))
    assert both.key_of("ward", 4) == "ward4"


def test_known_classes_keep_their_codes_as_names(study):
    assert "churn" in study.label_columns() and "spend" not in study.label_columns()
    assert study.with_partition("left", "churn").with_k(4).partition("left").names == ("0", "1")


def test_rare_levels_can_be_selected(customers):
    shops = [f"Shop {chr(65 + row % 26)}{row % 40}" if row < 200 else "Online" for row in range(600)]
    frame = customers.with_columns(shop=pl.Series(shops))
    study = somlab.analyze(frame, k=2, features=["age", "shop"], kinds={"shop": "category"})
    assert set(study.levels("shop")) == set(shops) > set(study.columns["shop"].levels) - {"Other"}
    assert np.flatnonzero(study.select(between={"shop": ["Shop B1"]})).tolist() == [1]


def test_wording_is_kept_and_used(named, april):
    worded = named.with_wording("March", "customers", {"spend": "Outlay"}, {"spend": "€", "age": "years"})
    for study in (somlab.score(somlab.load_model(worded.model.to_bytes()), april), worded.retrain()):
        spend, age = study.columns["spend"], study.columns["age"]
        assert (study.title, study.noun, spend.label, age.label) == ("March", "customers", "Outlay", "age")
        assert (spend.format(-12), age.format(40)) == ("-€12", "40 years")
    assert worded.partition().names == named.partition().names
    assert "outlay" in " ".join(worded.partition("som").names).lower()
    assert worded.with_wording(labels={"spend": ""}).columns["spend"].label == "spend"
    with pytest.raises(somlab.InputError, match="'spent'"):
        named.with_wording(units={"spent": "€"})


def test_saved_work_resumes_as_it_was(named, customers):
    work = named.with_method("ward").rename("ward", 0, "Mine").with_partition("plans", "plan").with_lead("ward")
    again = resume(work.saved_work(), customers)
    assert again.assignments("churn").equals(work.assignments("churn"))
    assert (again.scored, again.lead, again.options, again.script) == (False, "ward", work.options, work.script)
    assert again.notes == work.notes
    assert again.with_k(4).assignments().equals(work.with_k(4).assignments())
    with pytest.raises(somlab.InputError, match="600 rows"):
        resume(work.saved_work(), customers[1:])


def test_a_reloaded_model_keeps_its_settings(customers):
    som = somlab.SOM(sigma=(3, 1), epochs=5)
    study = somlab.analyze(customers, k=4, som=som, weights={"age": 2}, describe=["churn"], random_state=3)
    scored = somlab.score(somlab.load_model(study.model.to_bytes()), customers)
    assert scored.recipe == study.recipe
    assert (scored.stability("som").scores == study.stability("som").scores).all()
    assert (scored.retrain().som.prototypes_ == study.som.prototypes_).all()
    assert somlab.score(study.model, customers.drop("churn")).retrain().options["weights"] == {"age": 2}


def test_the_slim_export_and_the_sheet_of_profiles(named, tmp_path):
    slim = named.assignments(slim=True)
    assert slim.columns == ["customer_id", "segment", "segment_name", "confidence", "model"]
    assert slim["confidence"].is_between(0, 1).all() and slim["confidence"].median() > 0.9
    assert set(slim["model"]) == {somlab.load_model(named.model.to_bytes()).identity}
    assert named.merge(None, [0, 1]).model.identity != named.model.identity
    named.write_assignments(tmp_path / "out.xlsx")
    profiles = pl.read_excel(tmp_path / "out.xlsx", sheet_name="Profiles")
    np.testing.assert_allclose(profiles["spend"], named.profile()["spend"])


def test_a_wide_cod_file_has_no_line_that_som_pak_refuses(tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 200))
    study = somlab.analyze(X, k=2, shape=(3, 3))
    study.model.save(tmp_path / "map.cod")
    content = (tmp_path / "map.cod").read_bytes()
    assert max(map(len, content.splitlines())) < 50_000
    assert (somlab.score(somlab.load_model(content, "map.cod"), X, cut=False).cells == study.cells).all()
