import datetime

import numpy as np
import polars as pl
import pytest

from somlab import analyze, score
from somlab.errors import InputError
from somlab.table import read_table
from somlab.table.choices import choose
from somlab.table.levels import FEATURE_LEVELS
from somlab.table.limits import MAX_LEVELS
from somlab.table.preparation import Preparation
from somlab.table.roles import guess_roles
from somlab.table.summary import draft_preparation

N = 600
rng = np.random.default_rng(0)
AMOUNTS, FLAGS, CODES = rng.normal(50, 9, N), rng.integers(0, 2, N), rng.integers(1, 5, N)


def fit(columns, **options):
    return Preparation.fit(read_table(pl.DataFrame({"spend": AMOUNTS, **columns})), **options)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        *[(name, FLAGS, "describe") for name in ("Churn", "Response", "y", "label", "Class", "is_fraud", "дефолт")],
        ("default.payment.next.month", FLAGS, "describe"),
        ("churn_risk", AMOUNTS, "describe"),
        ("target", AMOUNTS, "describe"),
        ("response_time", AMOUNTS, "feature"),
        ("travel class", np.array(["first", "second"])[FLAGS], "feature"),
        ("mobile", FLAGS, "feature"),
        ("CustomerID", rng.permutation(N) + 1000, "id"),
        ("zip_code", rng.integers(10_000, 99_999, N), "ignored"),
        ("Postcode", np.array(["AB1 2CD", "EF3 4GH"])[FLAGS], "ignored"),
        ("fee", np.full(N, 3), "ignored"),
        ("joined", [datetime.date(2024, 1, 1 + day % 28) for day in range(N)], "describe"),
        ("survey score", [None if row % 4 else row % 7 for row in range(N)], "describe"),
    ],
)
def test_roles_are_guessed(name, values, role):
    preparation = fit({name: values})
    assert preparation.roles == {"spend": "feature", name: role}
    assert (name in preparation.encodings) == (role in ("feature", "describe"))


def test_y_beside_x_is_a_coordinate():
    assert fit({"x": AMOUNTS, "y": AMOUNTS[::-1]}).features == ["spend", "x", "y"]


def test_free_text_and_towns_never_become_many_columns():
    remarks = [f"Rang about order {row}, and asked to be called back later" for row in range(N)]
    preparation = fit({"remark": remarks, "town": [f"Town {row % 150}" for row in range(N)]})
    assert preparation.features == ["spend"]


def test_integer_codes_are_categories_and_can_be_numbers_again():
    columns = {"Region": CODES, "children": CODES, "visits_per_store": CODES}
    assert list(fit(columns).kinds.values()) == ["number", "category", "number", "number"]
    swapped = fit(columns, kinds={"Region": "number", "children": "category"})
    assert list(swapped.kinds.values()) == ["number", "number", "category", "number"]
    as_floats, children = pl.DataFrame({"children": [2.0, None]}), swapped.encodings["children"]
    assert children.codes(as_floats).tolist() == [children.levels.index("2"), -1]


def test_the_id_is_the_column_that_tells_rows_apart():
    preparation = fit({"store_id": CODES, "order_id": np.arange(N) // 2 + 9000, "customer_id": np.arange(N) + 5000})
    assert preparation.id == "customer_id"
    assert "order_id" not in preparation.encodings


def test_choices_overrule_guesses():
    columns = {"churn": FLAGS, "age": CODES, "fee": np.full(N, 3), "visits": CODES, "ticket": rng.random(N)}
    preparation = fit(columns, features=["churn", "fee"], ignore="age", id="ticket")
    assert list(preparation.roles.values()) == ["describe", "feature", "ignored", "feature", "describe", "id"]
    assert preparation.reasons["churn"] == "your choice"


def test_levels_are_limited():
    kinds = {"town": "category"}
    some = fit({"town": [f"T{row % 40}" for row in range(N)]}, features=["town"], kinds=kinds)
    assert some.n_columns == FEATURE_LEVELS
    many = read_table(pl.DataFrame({"town": [f"T{row}" for row in range(MAX_LEVELS + 1)] * 3}))
    with pytest.raises(InputError, match="1,001 levels, and the limit is 1,000"):
        Preparation.fit(many, features=["town"], kinds=kinds)


def test_even_a_tiny_table_names_no_level_of_one_row():
    table = read_table(pl.DataFrame({"spend": AMOUNTS[:15], "land": ["Peru"] * 11 + ["Chad"] * 3 + ["Tuvalu"]}))
    for options in ({}, {"describe": ["land"]}):
        assert Preparation.fit(table, **options).encodings["land"].levels == ["Peru", "Chad", "Other"]


def test_rows_that_are_all_alike_get_both_counts():
    with pytest.raises(InputError, match="5 rows and 1 distinct row"):
        Preparation.fit(read_table(np.ones((5, 2))))


@pytest.mark.parametrize("seed", range(5))
def test_any_run_of_edits_changes_only_what_was_asked(seed):
    columns = {"age": CODES, "plan": np.array(["a", "b"])[FLAGS], "churn": FLAGS, "Region": CODES, "fee": [3] * N}
    table, picks = read_table(pl.DataFrame({"spend": AMOUNTS, **columns})), np.random.default_rng(seed)
    options = {}
    preparation = Preparation.fit(table)
    for _ in range(15):
        column, role = str(picks.choice(table.frame.columns)), str(picks.choice(["feature", "describe", "ignored"]))
        expected = preparation.roles | {column: role}
        options = choose(options, preparation, column, role=role)
        preparation, problem = draft_preparation(table, **options)
        assert preparation.roles == expected
        assert bool(problem) == ("feature" not in expected.values())


def roles_of(columns):
    table = read_table(pl.DataFrame(columns))
    return {name: guess.role for name, guess in guess_roles(table, table.frame.to_dict()).items()}


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("x", rng.permutation(N), "id"),
        ("x", rng.permutation(N + 50)[:N] + 7001, "id"),
        ("x", rng.integers(0, N, N), "feature"),
        ("x", rng.choice(10**6, N, replace=False), "feature"),
        ("Middle Name", np.array(list("ABJLE"))[CODES], "ignored"),
        ("Plan name", np.array(list("ABJLE"))[CODES], "feature"),
        ("Account manager", np.array(["", "Ann Lee", "Bo Ray", "Cy Poe", "Di Fox"])[CODES], "ignored"),
        ("guardian", np.array(["", "mother", "father", "aunt", "other"])[CODES], "feature"),
        ("login", [f"a{code}@example.org" for code in CODES], "ignored"),
        ("remark", ["call back"] * 6 + ["moved", "ill", "rude"] + [None] * (N - 9), "ignored"),
        ("customer", [f"C00{code}" for code in CODES], "ignored"),
        ("paid", [f"{'$¥'[flag]}{code}" for flag, code in zip(FLAGS, CODES, strict=True)], "describe"),
        ("sample_weight", AMOUNTS, "ignored"),
        ("weight", AMOUNTS / 50, "ignored"),
        ("weight", AMOUNTS, "feature"),
        ("opiekun", [f"{a}ola {b}owak" for a in "ABCDE" for b in "KLMNO"] * 24, "ignored"),
        ("sampwt", AMOUNTS, "ignored"),
        ("poids", AMOUNTS / 50, "ignored"),
        ("net_weight", AMOUNTS / 50, "feature"),
        ("sample_weight_g", AMOUNTS, "feature"),
        ("Customer", rng.choice(10**7, N, replace=False) + 10**7, "id"),
        ("mobile", rng.choice(10**5, N, replace=False), "feature"),
        ("mobile", rng.choice(10**7, N, replace=False) + 10**8, "ignored"),
        ("opt_in_postal", FLAGS, "feature"),
        ("Paid by", np.array(["", "Credit Card", "Bank Transfer", "Gift Card", "Direct Debit"])[CODES], "feature"),
    ],
)
def test_what_names_or_weighs_rows_is_no_feature(name, values, role):
    assert roles_of({"spend": AMOUNTS, name: values}) == {"spend": "feature", name: role}


@pytest.mark.parametrize("ids", [[f"K-{n}" for n in range(N)], rng.choice(10**6, N, replace=False) + 10**6])
def test_a_column_that_repeats_the_ids_is_left_out(ids):
    columns = {"RowNumber": np.arange(N), "CustomerId": ids, "via": np.array(ids)[CODES], "visits": CODES}
    assert list(roles_of(columns).values()) == ["ignored", "id", "ignored", "feature"]


def test_in_a_short_table_only_an_exact_count_is_a_running_number():
    assert roles_of({"n": rng.permutation(20), "x": [*range(19), 21]}) == {"n": "id", "x": "feature"}
    assert roles_of({"n": rng.permutation(20) + 1001, "age": np.arange(20) + 30}) == {"n": "id", "age": "feature"}


def test_a_table_that_was_scored_before_trains_on_its_own_columns():
    study = analyze(pl.DataFrame({"distance": AMOUNTS, "visits": CODES, "churn": FLAGS}), k=2, methods=["som", "fcm"])
    scored = study.assignments(forecast="churn")
    for frame in (scored, score(study.model, scored).assignments()):
        assert [name for name, role in roles_of(frame).items() if role == "feature"] == ["distance", "visits"]
    assert set(roles_of({"cell": AMOUNTS, "distance": AMOUNTS, "segment_length": AMOUNTS}).values()) == {"feature"}


@pytest.mark.parametrize(
    ("levels", "role"),
    [
        ("A. Berg|K. Lund|Mrs Holm|Ida M.", "ignored"),
        ("N. America|S. America|W. Europe", "feature"),
        ("New York|San Diego|Los Angeles", "feature"),
    ],
)
def test_a_few_names_are_told_by_their_titles_and_initials(levels, role):
    frame = pl.DataFrame({"betreut": levels.split("|") * 12}).with_columns(x=pl.row_index() % 7)
    assert Preparation.fit(read_table(frame)).roles["betreut"] == role
