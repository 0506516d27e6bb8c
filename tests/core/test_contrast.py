import numpy as np
import pytest

from somlab.core.columns import CategoryColumn, NumberColumn
from somlab.core.contrast import contrast, contrast_segments
from somlab.segments.rules import find_rule

ANSWERS = ["Never", "Rarely", "Often", "Always"]


def made_up(seed, n_rows=300):
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=n_rows)
    skewed = rng.lognormal(0.3 * labels, 1.5 - 0.5 * labels).round(1)
    sparse = np.where(rng.random(n_rows) < 0.1 + 0.15 * labels, rng.lognormal(3, 2, n_rows), 0).round()
    gapped = np.where(rng.random(n_rows) < 0.2, np.nan, rng.normal(labels).round(1))
    return labels, {"skewed": skewed, "sparse": sparse, "gapped": gapped}, rng.integers(-1, 3, n_rows)


def columns_of(numbers, codes, rows=slice(None)):
    amounts = [NumberColumn(name, values[rows], np.arcsinh) for name, values in numbers.items()]
    return [*amounts, CategoryColumn("plan", codes[rows], ("a", "b", "c"))]


@pytest.mark.parametrize("seed", range(10))
def test_a_figure_and_its_shift_are_the_same_statistic(seed):
    labels, numbers, codes = made_up(seed)
    for segment, own in enumerate(contrast_segments(columns_of(numbers, codes), labels, 3)):
        for one in (one for one in own if one.column in numbers):
            measure, values = {"mean": np.nanmean, "median": np.nanmedian}[one.statistic], numbers[one.column]
            here, everyone = measure(values[labels == segment]), measure(values)
            assert float(one.text.removeprefix("mean ")) == pytest.approx(here, rel=0.01, abs=1e-9)
            assert one.shift * (here - everyone) > 0 or one.text == one.reference_text
            assert one.known == pytest.approx(np.isfinite(values[labels == segment]).mean())


@pytest.mark.parametrize("seed", range(3))
def test_whole_weights_are_repeated_rows(seed):
    labels, numbers, codes = made_up(seed)
    weights = np.random.default_rng(seed).integers(1, 5, len(labels))
    rows = np.repeat(np.arange(len(labels)), weights)
    weighted = contrast(columns_of(numbers, codes), labels == 0, weights=weights.astype(float))
    repeated = {one.label: one for one in contrast(columns_of(numbers, codes, rows), labels[rows] == 0)}
    for one in weighted:
        twin = repeated[one.label]
        assert (one.text, one.reference_text) == (twin.text, twin.reference_text)
        assert (one.mean, one.effect, one.known) == pytest.approx((twin.mean, twin.effect, twin.known), abs=1e-5)
    rule = find_rule(columns_of(numbers, codes), labels == 2, weights.astype(float))
    frame = {name: values[rows] for name, values in numbers.items()}
    met = np.all([eval(part.replace("≥", ">="), frame) for part in rule.text.split(" and ")], axis=0)
    assert (rule.precision, rule.recall) == pytest.approx(
        ((labels[rows] == 2)[met].mean(), met[labels[rows] == 2].mean())
    )


def test_a_mean_that_would_tell_one_amount_is_withheld_and_the_others_stay_exact():
    refunds, labels = np.zeros(200), np.repeat([0, 1], 100)
    refunds[0], refunds[100:130] = 314_159, np.arange(1000, 1030)
    (lone,), (many,) = contrast_segments([NumberColumn("refund", refunds)], labels, 2, min_rows=5)
    assert np.isnan(lone.mean)
    assert (many.mean, many.reference_mean) == pytest.approx((refunds[100:].mean(), refunds.mean()))


def test_ordered_answers_read_as_their_words():
    def answers(*counts):
        values = np.concatenate([np.repeat([1.0, 2, 3, 4], own) for own in counts])
        return [NumberColumn("Visits", values, words=lambda step: ANSWERS[round(step) - 1], kind="ordered")]

    first = np.arange(200) < 100
    apart = answers([70, 30, 0, 0], [0, 0, 60, 40])
    assert [(one.text, one.reference_text) for one in contrast(apart, first)] == [("Never", "Often")]
    assert find_rule(apart, ~first).text == "Visits is Often or above"
    (one,) = contrast(answers([40, 55, 5, 0], [5, 50, 35, 10]), first)  # both medians are "Rarely"
    assert (one.label, one.text, one.reference_text) == ("Visits: Often or above", "5%", "45%")


@pytest.mark.parametrize(
    ("n_days", "border"),
    [(20_000, "1990-01-01"), (700, "1971-03-01"), (20, "1970-01-12")],
)
def test_a_rule_cuts_dates_at_a_round_or_a_common_day(n_days, border):
    days = np.random.default_rng(0).integers(n_days, size=400).astype(float)
    born = NumberColumn("born", days, kind="date")
    (condition,) = find_rule([born], days >= np.datetime64(border).astype(float)).conditions
    assert str(np.datetime64(int(condition.value), "D")) == border


def test_only_a_tiny_mean_is_shown_as_zero():
    def shown(small, large):
        values = np.zeros(200)
        values[:20], values[100:120] = 5 * small, 5 * large
        return contrast([NumberColumn("spend", values)], np.arange(200) < 100)[0].text

    assert (shown(0.0007, 3), shown(40, 50_000)) == ("mean 0", "mean 40")
