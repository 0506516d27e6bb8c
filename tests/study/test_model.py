import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.cluster import DBSCAN, Birch, KMeans

import somlab

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def reloaded(tmp_path):
    def save_and_load(study, name="model.somlab"):
        study.model.save(tmp_path / name)
        return somlab.load_model(tmp_path / name)

    return save_and_load


def test_scoring_the_training_table_reproduces_it_exactly(study, customers, reloaded):
    for method in ("kmedians", "kmedoids", "soft", "mixture", "som_ward"):
        study = study.with_method(method)
    study = study.with_partition("theirs", KMeans(4, random_state=0))
    scored = somlab.score(reloaded(study), customers)
    assert scored.assignments(["churn", "plan"]).equals(study.assignments(["churn", "plan"]))


@pytest.mark.parametrize("key", ["som", "fcm"])
def test_names_merges_and_cells_are_saved_and_respected(study, customers, reloaded, key):
    corner = np.flatnonzero(study.hits)[:4]
    edited = study.rename(key, 2, "Leavers").merge(key, [0, 1], "Stayers").with_cells(key, corner, "Corner")
    before = np.where(study.labels(key) == 2, "Leavers", "Stayers")
    assigned = somlab.score(reloaded(edited), customers).assignments("churn")
    assert (
        assigned[f"segment_{key}_name"].to_list() == np.where(np.isin(study.cells, corner), "Corner", before).tolist()
    )
    means = assigned.select(pl.mean("churn").over(f"segment_{key}")).to_series()
    np.testing.assert_allclose(assigned[f"forecast_{key}_churn"], means)
    assert (edited.partition("fcm").memberships.sum(axis=1).round(9) == 1).all()


def test_a_segment_whose_cells_are_all_taken_is_gone(study):
    cells = np.flatnonzero(study.partition("som").cell_labels == 0)
    edited = study.with_cells("som", cells, "Mine")
    assert edited.partition("som").names == (*study.partition("som").names[1:], "Mine")
    assert ((edited.labels("som") + 1) % 3 == study.labels("som")).all()


def test_names_must_differ(study):
    with pytest.raises(somlab.InputError, match="already called"):
        study.rename("som", 0, study.partition().names[1])


def test_a_merged_segment_is_as_stable_as_its_parts(study):
    assert min(study.merge("kmeans", [0, 2]).stability("kmeans").scores) > 0.97


def test_forecasts_are_training_means_even_after_a_merge_on_new_rows(study, april):
    scored = somlab.score(study.model, april.drop("churn")).merge("kmeans", [1, 2])
    expected = study.assignments().filter(pl.col("segment_kmeans") > 0)["churn"].mean()
    forecasts = scored.assignments("churn").filter(segment_kmeans=1)["forecast_kmeans_churn"]
    np.testing.assert_allclose(forecasts, expected)
    with pytest.raises(somlab.InputError, match="describe-only"):
        scored.assignments("spend")


@pytest.mark.parametrize("rows", [[0], [0, 1] * 10])
def test_a_few_scored_rows_get_cards_and_a_report(study, customers, tmp_path, rows):
    scored = somlab.score(study.model, customers[rows])
    cards = scored.cards()
    assert sum(card.size for card in cards) == len(rows)
    assert {card.stability for card in cards} == {None}
    somlab.write_report(scored, tmp_path / "report.html")
    assert "Cannot be measured" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_one_row_in_another_order_scores_as_in_the_table(study, customers, tmp_path):
    path = tmp_path / "one.csv"
    customers[3].select(customers.columns[::-1]).write_csv(path, separator=";", decimal_comma=True)
    ours = ["customer_id", "cell", "segment_kmeans", "distance"]
    assert somlab.score(study.model, path).assignments()[ours].equals(study.assignments()[3][ours])


def test_new_levels_are_said_and_missing_columns_named(study, april):
    scored = somlab.score(study.model, april.with_columns(region=pl.lit("Moon")))
    assert any("Moon" in note for note in scored.notes)
    with pytest.raises(somlab.InputError, match="'age'"):
        somlab.score(study.model, april.drop("age"))


def test_the_file_is_plain_json_without_ids(study, tmp_path):
    study.model.save(tmp_path / "m.somlab")
    with zipfile.ZipFile(tmp_path / "m.somlab") as archive:
        assert archive.namelist() == ["model.json"]
        text = archive.read("model.json").decode()
    assert json.loads(text)["version"] == 2
    assert '"00042"' not in text


def test_saving_says_what_it_leaves_out(study, reloaded):
    grown = study.with_partition("dense", DBSCAN()).with_partition("tree", Birch(n_clusters=3))
    with pytest.warns(UserWarning, match="'dense' .it cannot label new rows. and 'tree' .only pickle"):
        assert list(reloaded(grown).partitions) == list(study.partitions)


def test_damaged_and_newer_files_get_a_message(study, tmp_path):
    good, path = study.model.to_bytes(), tmp_path / "bad.somlab"
    for bad in (b"", b"a,b\n1,2\n", good[: len(good) // 2], good[:500] + b"\0\1\2" + good[503:]):
        path.write_bytes(bad)
        with pytest.raises(somlab.InputError, match="damaged"):
            somlab.load_model(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("model.json", '{"version": 99}')
    with pytest.raises(somlab.InputError, match=r"version 99.*Upgrade"):
        somlab.load_model(path)


def test_a_model_never_overwrites_its_table(customers, tmp_path):
    customers.write_csv(path := tmp_path / "customers.csv")
    with pytest.raises(somlab.InputError, match="is an input"):
        somlab.analyze(path, k=2).model.save(path)


def test_a_version_1_file_still_scores_as_it_did():
    expected = pl.read_csv(FIXTURES / "version1_scored.csv", schema_overrides={"customer_id": pl.String})
    table = expected.select(expected.columns[: expected.columns.index("cell")])
    scored = somlab.score(somlab.load_model(FIXTURES / "version1.somlab"), table).assignments("churn")
    assert_frame_equal(scored.select(expected.columns).drop("joined"), expected.drop("joined"), check_dtypes=False)


def test_a_version_1_file_reads_a_code_page_as_it_did(tmp_path):
    """That version took cp1250 for cp1252, so its models know the garbled names."""
    garbled = "Wartość".encode("cp1250").decode("cp1252")
    with zipfile.ZipFile(FIXTURES / "version1.somlab") as old, zipfile.ZipFile(tmp_path / "a.somlab", "w") as new:
        for member in old.namelist():
            content = old.read(member)
            new.writestr(member, content.replace(b'"spend"', json.dumps(garbled).encode()))
    expected = pl.read_csv(FIXTURES / "version1_scored.csv", infer_schema=False)
    saved = expected[:, :8].rename({"spend": "Wartość"}).write_csv().encode("cp1250")
    scored = somlab.score(somlab.load_model(tmp_path / "a.somlab"), saved).assignments()
    assert scored["cell"].to_list() == expected["cell"].cast(int).to_list()


def test_a_version_2_file_still_opens_whole_and_scores_as_it_did():
    expected = pl.read_csv(FIXTURES / "version2_scored.csv", schema_overrides={"customer_id": pl.String})
    table = expected.select(expected.columns[: expected.columns.index("segment")])
    scored = somlab.score(somlab.load_model(FIXTURES / "version2.somlab"), table)
    assert_frame_equal(scored.assignments("churn").select(expected.columns), expected, check_dtypes=False)
    assert (scored.lead, scored.title, scored.noun, scored.columns["spend"].unit) == (
        "classes",
        "March",
        "customers",
        "€",
    )
    assert (scored.partition().segment_notes[0], scored.som.sigma, scored.outcome.name) == (
        "Call them",
        (2, 1),
        "churn",
    )


def test_a_som_pak_map_goes_out_and_comes_back(reloaded):
    table = somlab.datasets.load("iris")
    study = somlab.analyze(table, k=3, scaling="none")
    scored = somlab.score(reloaded(study, "map.cod"), table.select(table.columns[::-1]))
    assert (scored.cells == study.cells).all()
    assert list(reloaded(scored).partitions) == ["som", "kmeans"]


def test_drift_finds_the_shift_and_who_moved(study, april):
    later = somlab.score(study.model, april[50:].reverse())
    drift = study.drift(later, "kmeans")
    np.testing.assert_allclose(drift.shares["change"], [-0.3, 0, 0.3], atol=0.07)
    cell_labels = study.partition("som").cell_labels
    assert set(cell_labels[drift.filled_cells]) == {2}
    assert set(cell_labels[drift.emptied_cells]) == {0}
    old, new = study.labels("kmeans")[50:], later.labels("kmeans")[::-1]
    assert drift.movers.drop_nulls()["customer_id"].to_list() == april[50:].filter(old != new)["customer_id"].to_list()
    assert drift.movers["to_segment"].drop_nulls().to_list() == new[old != new].tolist()
    assert (drift.n_joined, drift.n_left, drift.flows.sum()) == (0, 50, 550)


def test_half_of_the_same_table_has_not_drifted(study, customers):
    drift = study.drift(customers[::2])
    assert (len(drift.filled_cells), len(drift.emptied_cells), len(drift.movers.drop_nulls())) == (0, 0, 0)
