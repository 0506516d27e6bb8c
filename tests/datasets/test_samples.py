import polars as pl
import pytest
from sklearn.datasets import load_iris, load_wine

from somlab import datasets
from somlab.errors import InputError

TABLES = datasets.SAMPLES | datasets.TRANSACTIONS


@pytest.mark.parametrize(
    ("name", "n_rows"), [("households", 2469), ("wholesale", 440), ("penguins", 344), ("iris", 150), ("wine", 178)]
)
def test_a_sample_has_its_published_rows_and_trains_on_numbers_alone(name, n_rows):
    frame, options = datasets.load(name), datasets.SAMPLES[name].options
    features = frame.drop(*options["describe"], *filter(None, [options.get("id")]))
    assert frame.height == n_rows
    assert all(dtype.is_numeric() for dtype in features.dtypes)


def test_every_file_is_credited_and_together_they_stay_small():
    files = list(datasets.path().parent.glob("*.csv"))
    assert {file.stem for file in files} == set(TABLES)
    assert sum(file.stat().st_size for file in files) < 3_000_000
    assert all(table.credit and table.licence and table.source.startswith("https://") for table in TABLES.values())


def test_wholesale_has_the_means_and_counts_that_uci_publishes():
    frame = datasets.load("wholesale")
    means = [12000.30, 5796.27, 7951.28, 3071.93, 2881.49, 1524.87]
    assert frame.select(pl.selectors.numeric()).mean().row(0) == pytest.approx(means, abs=0.01)
    assert dict(frame["Region"].value_counts().rows()) == {"Lisbon": 77, "Oporto": 47, "Other": 316}
    assert (frame["Channel"] == "Retail").sum() == 142


def test_bank_has_the_rows_and_subscribers_that_uci_publishes():
    frame = datasets.load("bank")
    assert (frame["Client"].n_unique(), (frame["Subscribed"] == "yes").sum()) == (4521, 521)
    assert frame["Balance"].mean() == pytest.approx(1422.66, abs=0.01)


@pytest.mark.parametrize(("name", "source"), [("iris", load_iris), ("wine", load_wine)])
def test_values_are_those_of_scikit_learn(name, source):
    assert (datasets.load(name).select(pl.selectors.numeric()).to_numpy() == source().data).all()


def test_baskets_add_up_to_their_households():
    sums = datasets.load("baskets").group_by("Household").agg(pl.len(), pl.col("Amount").sum(), pl.col("Date").max())
    both = sums.join(datasets.load(), on="Household")
    assert both.height == sums.height > 400
    assert (both["len"] == both["Visits"]).all()
    assert (both["Amount"] - both["Spend"]).abs().max() < 0.01
    assert both.select(pl.col("Date") + pl.duration(days="Days since last visit")).n_unique() == 1


def test_an_unknown_name_lists_the_samples():
    with pytest.raises(InputError, match="households, bank, wholesale"):
        datasets.load("../samples")
