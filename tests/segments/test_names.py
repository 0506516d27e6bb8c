import numpy as np
import polars as pl
import pytest

import somlab
from somlab.core.columns import CategoryColumn, NumberColumn
from somlab.core.contrast import contrast_segments
from somlab.segments.names import suggest_names
from somlab.segments.wording import amount_words, plain_words


def names_of(given=None, **centers):
    """Each column has a centre, or a level, for each segment."""
    k, rng = len(next(iter(centers.values()))), np.random.default_rng(0)
    labels, columns = np.repeat(np.arange(k), 100), []
    for name, values in centers.items():
        if isinstance(values[0], str):
            levels, codes = np.unique(values, return_inverse=True)
            columns.append(CategoryColumn(name, codes[labels], tuple(levels.tolist())))
        else:
            columns.append(NumberColumn(name, np.array(values)[labels] + rng.normal(0, 0.1, len(labels))))
    return suggest_names(contrast_segments(columns, labels, k, medians=False), given)


@pytest.mark.parametrize(
    ("column", "words"),
    [
        ("MntFishProducts", "fish products"),
        ("Annual Income (k$)", "annual income"),
        ("CASH_ADVANCE", "cash advance"),
        ("Visits to ATM", "visits to ATM"),
        ("StreamingTV", "streaming TV"),
        ("(x)", "(x)"),
        ("PRC_FULL_PAYMENT", "full payment %"),
        ("Meat %", "meat %"),
        ("How satisfied are you with the delivery of your order?", "satisfied delivery order"),
    ],
)
def test_columns_become_plain_words(column, words):
    assert plain_words(column) == words


@pytest.mark.parametrize(
    ("centers", "names"),
    [
        ({"Spend": [2, -2], "Meat": [1, -1]}, ["High spend, high meat", "Low spend, low meat"]),
        ({"NumOfProducts": [1, -1]}, ["Many products", "Few products"]),
        ({"CASH_ADVANCE_TRX": [1, -1]}, ["Many cash advances", "Few cash advances"]),
        ({"delivery_count": [1, -1]}, ["Many deliveries", "Few deliveries"]),
        ({"VisitFrequency": [1, -1]}, ["Frequent visits", "Infrequent visits"]),
        ({"NumCallsWeek": [1, -1]}, ["Many calls a week", "Few calls a week"]),
        ({"PaymentMethod": ["Gift card", "PayPal"]}, ["Gift card payment", "PayPal payment"]),
        ({"test_result": ["pass", "fail"]}, ["Test result pass", "Test result fail"]),
        ({"Age": [1, 0, -1]}, ["Older", "Mid-range age", "Younger"]),
        ({"Year_Birth": [1, -1]}, ["Younger", "Older"]),
        ({"Recency": [1, -1]}, ["Long inactive", "Recently active"]),
        ({"cheap": ["Yes", "No"]}, ["Cheap", "Not cheap"]),
        ({"HasLoan": ["yes", "no"]}, ["With loan", "No loan"]),
        ({"Plan": ["Basic", "Plus"]}, ["Basic plan", "Plus plan"]),
        ({"Spend": [5, 3, -4, -4.5]}, ["Very high spend", "Fairly high spend", "Fairly low spend", "Very low spend"]),
    ],
)
def test_names_can_be_said_aloud(centers, names):
    assert names_of(**centers) == names


def test_an_opinion_is_a_rating():
    said = [amount_words(noun, True, "ordered") for noun in ("like", "tasty", "education")]
    assert said == ["high like rating", "high tasty rating", "high education"]


def test_segments_that_share_their_two_strongest_traits_are_told_apart_by_a_third():
    first, second, _ = names_of(cheap=["No", "No", "Yes"], expensive=["Yes", "Yes", "No"], Age=[1, -1, 0])
    assert "older" in first.lower() and "younger" in second.lower()


def test_two_levels_that_together_mark_a_segment_are_both_named():
    codes, labels = np.repeat([0, 1, 2], [300, 65, 35]), np.repeat([0, 1], [300, 100])
    column = CategoryColumn("Last campaign", codes, ("not called", "other", "success"))
    names = suggest_names(contrast_segments([column], labels, 2))
    assert names == ["Last campaign not called", "Last campaign other or success"]


def test_segments_that_look_alike_still_get_names_of_their_own():
    names = names_of({1: "Mine"}, Plan=["Basic"] * 3)
    assert names == ["Near the average", "Mine", "Segment 2"]


@pytest.mark.parametrize("seed", range(20))
def test_names_are_whole_short_and_distinct(seed):
    rng = np.random.default_rng(seed)
    k, words = rng.integers(2, 13), ["how", "often", "do", "you", "order", "groceries", "online", "total", "value"]
    titles = {" ".join(rng.choice(words, rng.integers(1, 12))) for _ in range(rng.integers(1, 6))}
    names = names_of(**{title: rng.integers(-1, 2, k).tolist() for title in sorted(titles)})
    assert len({frozenset(name.lower().split(", ")) for name in names}) == k
    assert max(map(len, names)) <= 72
    said = {word.strip(",()") for name in names for word in name.lower().split() if not word.strip("()").isdigit()}
    assert said <= {*words, "high", "low", "very", "fairly", "mid-range", "near", "the", "average", "segment"}


def test_customers_from_a_log_get_the_trades_words():
    rng, group = np.random.default_rng(0), np.repeat(np.arange(4), 100)
    typical = {"recency": [10, 300, 15, 200], "frequency": [30, 1.5, 1.5, 12], "money": [3000, 90, 90, 1200]}
    typical["tenure"] = [600, 400, 30, 600]
    frame = pl.DataFrame({name: np.array(own)[group] * rng.lognormal(0, 0.1, 400) for name, own in typical.items()})
    partition = somlab.analyze(frame, k=4, methods=["kmeans"]).partition()
    assert [partition.names[label] for label in partition.labels[::100]] == ["Champions", "Lapsed", "New", "At risk"]
