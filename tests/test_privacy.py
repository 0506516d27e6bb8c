"""Plant values that single rows hold in every kind of column, and search all that is shared for them."""

import io
import json
import re
import zipfile
import zlib
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

import somlab
from somlab import phrases, privacy
from somlab.report import report_html, slides

N_ROWS = 301
WORDS = ["Quillfeather", "Tuvalu", "allergic", "Zanzibar", "oddword", "Platinum", "CU-7"]


def planted_table(seed):
    """A table, and the numbers in it that under five rows hold."""
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=N_ROWS)

    def few(values, rest=None):
        column = [rest] * N_ROWS
        for row, value in zip(rng.choice(N_ROWS, len(values), replace=False), values, strict=True):
            column[row] = value
        return column

    def mostly(column, *values):
        return [own if odd is None else odd for own, odd in zip(column.tolist(), few(values), strict=True)]

    # With fractions, no figure matches a planted number by chance.
    lone = (rng.uniform(110_000, 990_000, 9) + 0.25).round(2).tolist()
    income = rng.lognormal(11 + 0.6 * group, 0.7).round(2)
    worth = rng.uniform(2000, 9000, N_ROWS).round(3)
    frame = pl.DataFrame(
        {
            "CustomerID": [f"CU-{7000 + row}" for row in range(N_ROWS)],
            "income": income,
            "spend": mostly(rng.normal(200 + 300 * group, 30).round(), lone[0]),
            "visits": mostly(rng.poisson(5 + 10 * group).astype(str), "oddword"),
            "salary": few(lone[1:4]),
            "prize": few(lone[4:5]),
            "bonus": few(lone[5:6], 0.0),
            "refund": few(lone[6:9], 0.0),
            "worth": worth,
            "churn": (rng.random(N_ROWS) < np.where(income > np.median(income), 0.7, 0.05)).astype(int),
            "born": [date(1950, 1, 1) + timedelta(days=int(day)) for day in rng.choice(18_000, N_ROWS, replace=False)],
            "country": mostly(np.array(["UK", "US", "France"])[group], "Tuvalu"),
            "tier": mostly(rng.choice(["Basic", "Plus"], N_ROWS), *["Platinum"] * 4),
            "office": mostly(rng.choice(["Leeds", "York"], N_ROWS), "Zanzibar"),
            "guardian": few(["Ann Quillfeather"] * 2 + ["Bo Quillfeather"]),
            "remark": mostly(np.full(N_ROWS, "call back"), "allergic to nuts"),
            "Referred by": few(["CU-7003", "CU-7003", "CU-7100", "CU-7200"]),
        }
    )
    return frame, np.array([*lone, *income, *worth]), lone


def model_text(study):
    with zipfile.ZipFile(io.BytesIO(study.model.to_bytes())) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


@pytest.fixture(
    scope="module",
    params=[
        (0, {"outcome": "churn", "value": "bonus"}),
        (1, {"scaling": "standard", "outcome": "spend"}),
        (2, {"row_weights": "worth"}),
    ],
)
def planted(request):
    seed, options = request.param
    frame, secrets, lone = planted_table(seed)
    options = options | {"describe": ["office", "salary", "prize", "refund"]}
    study = somlab.analyze(frame, k=5, methods=["som", "kmeans", "kmedoids", "kmedians", "classes"], **options)
    return study.with_cells("som", [study.cells[frame["spend"].arg_max()]], "Alone"), secrets, lone


def test_no_planted_word_or_number_is_in_any_output(planted):
    study, secrets, lone = planted
    drift = study.drift(planted_table(9)[0])
    outputs = {
        "report": report_html(study, "som") + report_html(study, drift=drift),
        "slides": "".join(slide.svg for slide in slides(study)),
        "summary": json.dumps(study.summary()),
        "model": model_text(study),
    }
    for name, text in outputs.items():
        assert [word for word in WORDS if word.lower() in text.lower()] == [], name
        assert not any(str(zlib.crc32(word.lower().encode())) in text for word in WORDS), name
        assert [value for value in lone if phrases.number(value) in text] == [], name
        numbers = np.unique([float(number) for number in re.findall(r"\d{4,7}\.\d+", text)] + [0.0])
        # A knee is half a value, or twice one.
        for factor in (1, 2, 0.5):
            assert not np.isclose(factor * numbers[:, None], secrets, rtol=0, atol=1e-4).any(), name


def test_the_search_finds_them_where_rows_are_asked_for(planted):
    study, _, lone = planted
    page = report_html(study, "som", include_rows=True)
    assert "CU-7" in page and "oddword" in page and phrases.number(lone[0]) in page


def test_no_median_on_a_shared_card_is_a_rows_value(planted):
    study = planted[0]

    def n_exposed(min_rows):
        lines = [one for key in study.partitions for own in study.partition(key).contrasts(min_rows) for one in own]
        return sum(one.median in study.table.frame["income"] for one in lines if one.column == "income")

    assert n_exposed(5) == 0 < n_exposed(1)


def test_no_prepared_value_in_a_model_is_a_rows_own(planted, tmp_path):
    study = planted[0]
    study.model.save(tmp_path / "model.somlab")
    model = somlab.load_model(tmp_path / "model.somlab")
    # Prototypes, centres, classes and the outcome's knots are all on the prepared scale, weighted or not.
    stored = np.unique([float(number) for number in re.findall(r"-?\d\.\d{9,}", model_text(study))])
    income = study.preparation.encodings["income"]
    for values in study.matrix[:, income.columns.start] / np.array([[1], [income.weight]]):
        assert np.abs(stored[:, None] - values).min() > 1e-12
    assert len(stored) > 500
    assert (somlab.score(model, study.table).labels("kmedoids") == study.labels("kmedoids")).all()


def test_a_far_row_does_not_keep_a_prototype_of_its_own():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"x": [*rng.normal(size=200), 500], "salary": [*rng.normal(50, 5, 200), 99.0]})
    study = somlab.analyze(frame, k=2, describe=["salary"], scaling="none", shape=(1, 40))
    assert study.model.prototypes()["x"].max() < 250
    assert np.nanmax(study.plane("salary", min_rows=5).values) < 70
    assert np.bincount(study.labels("kmeans")).tolist() == [200, 1]
    assert abs(study.partition("kmeans").clusterer.cluster_centers_.max() - 500) > 5


@pytest.mark.parametrize("prices", [[0.0], [29.5], [9.5, 29.5, 0.0]])
def test_a_standard_price_hides_a_lone_amount_no_better_than_zeros_do(prices):
    rng = np.random.default_rng(0)
    group = np.arange(300) % 3
    fees = np.array(prices)[group % len(prices)]
    frame = pl.DataFrame({"x": rng.normal(10 * group), "y": rng.normal(size=300), "fee": fees})

    def shared(lone):
        study = somlab.analyze(frame.with_columns(frame["fee"].clone().scatter(0, lone)), k=3, describe=["fee"])
        planes = [study.plane("fee", source=source, min_rows=5) for source in ("auto", "rows")]
        means = [one.mean for own in study.partition().contrasts(5) for one in own if one.column == "fee"]
        kept = study.model.partitions[study.lead].summary.means("fee").ravel()
        return np.concatenate([*(p.values for p in planes), *(p.row_means for p in planes), means, kept])

    np.testing.assert_array_equal(shared(731.25), shared(988.75))


@pytest.mark.parametrize("n_rows", [3, 4, 6, 9, 13, 19])
def test_the_model_of_a_small_table_holds_no_row(n_rows):
    rng = np.random.default_rng(n_rows)
    values = rng.normal(size=(n_rows, 3)) * 100 + 5000
    towns = ["Leeds"] * (n_rows - 1) + ["Zanzibar"]
    frame = pl.DataFrame(values, schema=["a", "b", "c"]).with_columns(town=pl.Series(towns))
    study = somlab.analyze(frame, k=3)
    model, text = somlab.load_model(study.model.to_bytes()), model_text(study)
    stored = np.array([float(number) for number in re.findall(r"-?\d+\.\d+", text)])
    assert "Zanzibar" not in text and np.abs(stored[:, None] - values.ravel()).min() > 1e-6
    points = np.vstack([model.map.prototypes_, model.partitions["kmeans"].clusterer.cluster_centers_])
    gaps = np.linalg.norm(study.matrix[:, None] - study.matrix, axis=2) + np.diag([np.inf] * n_rows)
    assert (np.linalg.norm(study.matrix[:, None] - points, axis=2).min(axis=1) > 0.02 * gaps.min(axis=1)).all()
    for key in study.partitions:
        assert (somlab.score(model, frame).labels(key) == study.labels(key)).all()


@pytest.mark.parametrize("seed", range(20))
def test_a_lone_rows_centre_tells_only_the_feature_that_sets_it_apart(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(200, 6))
    rows[0, 2] = rng.uniform(12, 40)
    clusters, bulk = 1 * (np.arange(200) == 0), rows[1:].mean(axis=0)
    centers = privacy.centers(np.array([bulk, rows[0]]), rows, clusters)
    assert (np.linalg.norm(rows[:, None] - centers, axis=2).argmin(axis=1) == clusters).all()
    assert np.abs(np.delete(centers[1] - bulk, 2)).max() < 0.03 and abs(centers[1, 2] - rows[0, 2]) > 1e-3


@pytest.mark.parametrize(
    ("values", "median"),
    [([1, 2, 2, 2, 2, 2, 90], 2), ([1, 2, 3, 4, 11, 20, 900], 8), ([1, 2, 3, 7, 900], 4), ([1, 2, 9], 4)],
)
def test_a_median_is_exact_only_where_five_rows_hold_it(values, median):
    assert privacy.median(np.array(values, dtype=float)) == median


def test_the_whole_less_the_other_segments_is_not_the_lone_row():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"x": [90.0, *rng.normal(size=199)], "age": rng.normal(45, 12, 200)})
    frame = frame.with_columns(salary=rng.normal(50_000, 8000, 200))
    study = somlab.analyze(frame, k=2, describe=["salary"], scaling="standard", methods=["kmeans"])
    kept = study.model.partitions["kmeans"]
    assert kept.summary.sizes.tolist() == [199, 1]
    assert abs(frame["salary"].sum() - kept.summary.totals["salary"][0, 1] - frame["salary"][0]) > 100
    assert kept.summary.means("salary")[0, 0] == pytest.approx(frame["salary"][1:].mean(), abs=8000 / 199)
    assert abs(-199 * kept.clusterer.cluster_centers_[0, 1] - study.matrix[0, 1]) > 0.01


@pytest.mark.parametrize("n_rows", [7, 300])
def test_a_lone_amount_among_list_prices_is_in_no_centre(n_rows):
    frame = pl.DataFrame({"x": np.random.default_rng(0).normal(size=n_rows), "fee": [29.5] * n_rows})
    first, second = (
        somlab.analyze(frame.with_columns(frame["fee"].clone().scatter(2, lone)), k=2) for lone in (731.25, 708.75)
    )
    assert first.preparation.described == ["fee"] and model_text(first) == model_text(second)


def test_a_category_that_one_customer_bought_gets_no_share_column():
    lines = [f"c{number},2024-03-{number + 1:02},{10 + number},tea" for number in range(6)]
    log = "\n".join(["customer,date,amount,aisle", *lines, "c0,2024-03-09,5,Zanzibar"]).encode()
    assert somlab.rfm(log, category="aisle").frame.columns[-2:] == ["share tea", "share (the rest)"]


def test_a_lone_row_cannot_be_solved_for_from_the_prototypes():
    study = somlab.analyze(somlab.datasets.load("wine"), k=3)

    def errors(som):
        """Of solving the batch rule for the cells with one row, over those of taking the prototype as a guess."""
        cells = som.predict(study.matrix)
        hits = np.bincount(cells, minlength=som.grid_.n_cells)
        nearness = som.grid_.spread(np.eye(len(hits)), som.sigma_)
        sums = np.linalg.lstsq(nearness[:, hits > 0], som.prototypes_ * (nearness @ hits)[:, None])[0]
        lone = np.flatnonzero(hits[cells] == 1)
        guesses = sums[(np.cumsum(hits > 0) - 1)[cells[lone]]], som.prototypes_[cells[lone]]
        return np.divide(*(np.linalg.norm(guess - study.matrix[lone], axis=1) for guess in guesses))

    assert np.median(errors(somlab.SOM().fit(study.matrix))) < 0.1
    assert errors(study.som).min() > 0.5


@pytest.mark.parametrize("in_blocks", [False, True])
def test_a_segments_only_amount_is_not_in_its_centre(in_blocks):
    rng = np.random.default_rng(0)
    buys = np.arange(400) % 2
    spend = rng.lognormal(5, 0.3, 400) * buys
    spend[0] = 31.7
    frame = pl.DataFrame({name: rng.normal(8 * buys) for name in "xyz"} | {"spend": spend})
    study = somlab.analyze_blocks(somlab.read_table(frame), 2).sample if in_blocks else somlab.analyze(frame, k=2)
    labels, centers = study.labels("kmeans"), study.partition("kmeans").clusterer.cluster_centers_[:, 3]
    assert (labels != labels[0]).tolist() == (buys == 1).tolist()
    assert centers[labels[0]] == study.matrix[2, 3]
    exact = study.matrix[buys == 1, 3].mean()
    assert 0 < abs(centers[labels[1]] - exact) < 0.01


@pytest.mark.parametrize("seed", range(10))
def test_lone_differences_are_the_rows_that_the_two_sets_of_sums_determine(seed):
    first, second = np.random.default_rng(seed).integers(5, size=(2, 11))
    sums = np.vstack([labels == np.arange(5)[:, None] for labels in (first, second)]).astype(float)
    is_determined = np.isclose((np.linalg.pinv(sums) @ sums).diagonal(), 1)
    assert privacy.lone_differences(first, second).tolist() == is_determined.tolist()


def test_two_partitions_that_differ_by_a_row_do_not_give_its_salary():
    rng = np.random.default_rng(0)
    groups = np.arange(200) % 2
    frame = pl.DataFrame({"x": rng.normal(9 * groups), "y": rng.normal(size=200), "pay": rng.normal(50_000, 8000, 200)})
    study = somlab.analyze(frame, k=2, describe=["pay"], methods=["kmeans"])
    moved = np.where(np.arange(200) == 0, 1 - study.labels(), study.labels())
    kept = study.with_partition("same", study.labels()).with_partition("mine", moved).model.partitions
    exact = np.bincount(study.labels(), frame["pay"])
    for key in "kmeans", "same":
        np.testing.assert_allclose(kept[key].summary.totals["pay"][:, 1], exact)
    assert np.abs(np.abs(kept["mine"].summary.totals["pay"][:, 1] - exact) - frame["pay"][0]).min() > 50
    np.testing.assert_allclose(kept["mine"].summary.means("pay")[:, 0], exact / np.bincount(study.labels()), rtol=0.005)
