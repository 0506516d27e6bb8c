"""Outcomes through `analyze`, on made-up customers whose true chances are known."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import somlab
from somlab import plots
from somlab.errors import InputError
from somlab.notes import Importance
from somlab.outcomes.holdout import Holdout

QUICK = {"k": 3, "methods": ["som"], "shape": (12, 12)}


def customers(n=1500, seed=0):
    """New customers with many calls leave. The other columns are idle."""
    rng = np.random.default_rng(seed)
    tenure, calls = rng.uniform(0, 60, n), rng.poisson(2, n)
    chance = expit(-3 + 3 * expit((15 - tenure) / 3) + 0.9 * (calls - 2))
    frame = pl.DataFrame(
        {
            "customer id": [f"C{row}" for row in range(n)],
            "tenure": tenure,
            "calls": calls,
            "spend": rng.lognormal(5, 0.5, n),
            "region": rng.choice(["north", "south", "west"], n),
            **{f"idle{i}": rng.normal(size=n) for i in range(3)},
            "left": np.where(rng.random(n) < chance, "Yes", "No"),
        }
    )
    return frame, chance


FRAME, CHANCE = customers()
LEFT = (FRAME["left"] == "Yes").to_numpy()


@pytest.fixture(scope="module")
def study():
    return somlab.analyze(FRAME, outcome="left", value="spend", **QUICK)


def split_of(study):
    return Holdout.of(study.model.outcome.target, study.table, study.preparation, None, 0)


def test_the_outcome_guides_the_map_and_is_no_feature(study):
    say = study.preparation.influence
    assert "left" not in say and study.outcome.event == "Yes"
    assert min(say["tenure"], say["calls"]) > 3 * max(say["idle0"], say["region"])
    assert "left" in study.preparation.weight_reasons["tenure"]


def test_a_saved_model_scores_next_month_nearly_as_well_as_the_truth(study, tmp_path):
    study.model.save(tmp_path / "model.somlab")
    model, (april, chance) = somlab.load_model(tmp_path / "model.somlab"), customers(3000, seed=1)
    scored, left = somlab.score(model, april.drop("left")), april["left"] == "Yes"
    scores = scored.assignments()["outcome_score"].to_numpy()
    assert roc_auc_score(left, scores) > roc_auc_score(left, chance) - 0.02
    assert scores.mean() == pytest.approx(left.mean(), abs=0.025)
    assert study.outcome.evidence.skill == pytest.approx(roc_auc_score(left, scores), abs=0.05)
    assert somlab.score(model, FRAME).outcome.scores == pytest.approx(study.outcome.scores)
    expected = scored.outcome.segments(scored.partition())[0]
    assert "expected" in expected.headline and expected.low is None


def test_those_already_lost_are_known_in_other_spellings_or_a_note_says_so(study):
    as_numbers, in_french = (
        somlab.score(study.model, FRAME.with_columns(left=np.where(LEFT, *levels)))
        for levels in [(1, 0), ("oui", "non")]
    )
    assert as_numbers.outcome.top().contacts.tolist() == study.outcome.top().contacts.tolist()
    assert not in_french.outcome.observed
    assert [note.count for note in in_french.remarks if note.topic == "outcome"] == [len(FRAME)]


def test_a_weight_that_the_user_gave_is_not_guided():
    guided, plain = (
        somlab.analyze(FRAME, weights={"idle0": 2}, **QUICK, **role).preparation.encodings
        for role in ({"outcome": "left"}, {"describe": "left"})
    )
    assert guided["idle0"].weight == plain["idle0"].weight and guided["idle1"].weight < plain["idle1"].weight


def test_each_segment_has_its_own_rate_share_and_stake(study):
    for segment, one in enumerate(study.outcome.segments(study.partition())):
        own = study.labels() == segment
        assert one.low < one.rate == pytest.approx(LEFT[own].mean())
        assert one.share_of_events == pytest.approx(LEFT[own].sum() / LEFT.sum())
        assert one.at_stake == pytest.approx(FRAME["spend"].to_numpy()[own & LEFT].sum())
    assert all(one.rate is None for one in study.outcome.segments(study.partition(), min_rows=10_000))


def test_the_hot_spot_is_where_it_was_planted_and_becomes_a_segment(study):
    spot = study.outcome.hot_spots[0]
    members = study.select(cells=spot.cells)
    assert spot.low < CHANCE[members].mean() < spot.high and spot.lift > 2
    assert {"tenure", "calls"} <= {condition.column for condition in spot.rule.conditions}
    grown = study.with_cells(None, spot.cells, spot.name)
    assert grown.outcome.segments(grown.partition())[-1].rate == pytest.approx(LEFT[members].mean())


def test_the_contact_list_is_the_top_without_those_who_left(study, tmp_path):
    top, scores = study.outcome.top(0.2), study.outcome.scores
    assert len(top.rows) == 300 and scores[top.rows].min() >= np.delete(scores, top.rows).max()
    held_out = split_of(study).held_out
    truly_top = held_out[np.argsort(-CHANCE[held_out])[: len(held_out) // 5]]
    assert top.caught == pytest.approx(LEFT[truly_top].sum() / LEFT[held_out].sum(), abs=0.06)
    assert np.isin(study.cells[top.rows], top.cells).mean() > 0.6
    study.write_contact_list(tmp_path / "contacts.csv", 0.2)
    saved = pl.read_csv(tmp_path / "contacts.csv")
    assert set(saved["left"]) == {"No"} and len(saved) == (~LEFT[top.rows]).sum()
    assert saved["outcome_score"].is_sorted(descending=True)
    with pytest.raises(InputError, match=r"0\.1 for 10%"):
        study.outcome.top(10)


def test_more_segments_separate_the_outcome_better_than_one(study):
    skills = dict(study.outcome.by_k(study.choose_k()).rows())
    assert skills[1] == 0.5 and 0.7 < skills[6] <= study.outcome.evidence.skill + 0.02


@pytest.mark.parametrize("seed", range(4))
def test_a_shuffled_outcome_shows_no_lift(seed):
    frame = FRAME[:600].with_columns(pl.col("left").shuffle(seed))
    study = somlab.analyze(frame, outcome="left", **QUICK)
    outcome = study.outcome
    assert np.ptp(outcome.scores) == 0 and not outcome.hot_spots
    assert outcome.top(0.1).lift == pytest.approx(1) and "no better than chance" in outcome.sentence
    assert study.preparation.influence == somlab.analyze(frame, describe="left", **QUICK).preparation.influence


def test_held_out_rows_shape_neither_the_weights_nor_the_scores_that_are_measured(study, monkeypatch):
    split = split_of(study)
    flipped = LEFT.copy()
    flipped[split.held_out] ^= True
    monkeypatch.setattr(Holdout, "known", split.known)
    frame = FRAME.with_columns(left=pl.Series(np.where(flipped, "Yes", "No")))
    other = somlab.analyze(frame, outcome="left", event="Yes", value="spend", **QUICK)
    assert other.preparation.influence == study.preparation.influence
    assert other.outcome.evidence.skill == pytest.approx(1 - study.outcome.evidence.skill)
    assert not other.outcome.hot_spots


def test_the_order_of_the_rows_changes_nothing(study):
    other = somlab.analyze(FRAME.reverse(), outcome="left", value="spend", **QUICK)
    assert other.preparation.influence == pytest.approx(study.preparation.influence, rel=1e-3)
    assert other.outcome.scores[::-1] == pytest.approx(study.outcome.scores, abs=0.01)


@pytest.mark.parametrize("n_repeated", [300, 4500])
def test_a_customers_rows_are_held_out_together(study, n_repeated):
    table = somlab.read_table(pl.concat([FRAME] * 4).head(len(FRAME) + n_repeated))
    holdout = Holdout.of(study.model.outcome.target, table, somlab.Preparation.fit(table), None, 0)
    held_out, learning = (set(table.frame["customer id"][rows]) for rows in (holdout.held_out, holdout.learning))
    assert (len(held_out), len(learning)) == (500, 1000)


def test_a_guessed_outcome_is_shown_and_guides_nothing():
    guessed, plain = (somlab.analyze(frame, **QUICK) for frame in (FRAME.rename({"left": "churn"}), FRAME.drop("left")))
    assert (guessed.outcome.name, guessed.outcome.guided, plain.outcome) == ("churn", False, None)
    assert np.array_equal(guessed.som.prototypes_, plain.som.prototypes_)
    assert somlab.analyze(FRAME[:40].rename({"left": "churn"}), k=2).outcome is None


def test_columns_that_give_the_outcome_away_are_named(study):
    leaky = FRAME.with_columns(
        refund=pl.col("spend") * LEFT, last_call=pl.when(pl.col("left") == "No").then(pl.col("idle0"))
    )
    alarms = somlab.analyze(leaky, outcome="left", **QUICK).remarks
    assert {note.column for note in alarms if note.importance == Importance.ALARM} == {"refund", "last_call"}
    assert not study.model.outcome.giveaways


def test_a_number_can_be_the_outcome():
    frame = FRAME.drop("left").with_columns(profit=100 * CHANCE - 30 + np.random.default_rng(5).normal(0, 10, 1500))
    study = somlab.analyze(frame, outcome="profit", value="spend", **QUICK)
    outcome = study.outcome
    assert np.corrcoef(outcome.scores, CHANCE)[0, 1] > 0.93 and outcome.evidence.skill > 0.7
    assert outcome.top(0.1).caught is None and len(outcome.top(0.1).contacts) == 150
    first = outcome.segments(study.partition())[0]
    assert first.rate == pytest.approx(frame["profit"].filter(study.labels() == 0).mean())
    assert plots.outcome_gains(study, top=0.1).data[1].y[0] > 30


def test_rows_count_by_their_weights():
    weights = np.where(LEFT, 1.0, 4.0)
    study = somlab.analyze(FRAME.with_columns(w=weights), outcome="left", row_weights="w", **QUICK)
    rate, own = np.average(LEFT, weights=weights), study.labels() == 0
    assert study.outcome.rate == pytest.approx(rate)
    assert np.average(study.outcome.scores, weights=weights) == pytest.approx(rate, abs=0.005)
    first = study.outcome.segments(study.partition())[0]
    assert first.rate == pytest.approx(np.average(LEFT[own], weights=weights[own]))


def test_rare_events_in_a_large_table_keep_their_true_chance():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 2))
    events = rng.random(len(X)) < expit(-6 + X[:, 0])
    outcome = somlab.analyze(pl.DataFrame(X).with_columns(hit=events), outcome="hit", **QUICK).outcome
    assert outcome.scores.mean() == pytest.approx(events.mean(), rel=0.1) and outcome.evidence.skill > 0.7


def test_rows_with_gaps_are_scored_and_a_blank_row_is_not(study):
    features = study.preparation.features
    frame = FRAME.with_columns(pl.when(pl.int_range(len(FRAME)) > 0).then(pl.col(name)) for name in features)
    frame = frame.with_columns(pl.when(pl.col(f"idle{i}") < 1).then(name) for i, name in enumerate(["left", "calls"]))
    outcome = somlab.analyze(frame, outcome="left", **QUICK).outcome
    assert np.flatnonzero(np.isnan(outcome.scores)).tolist() == [0]
    assert outcome.rate == pytest.approx((frame["left"] == "Yes").mean()) and 0 not in outcome.top(1).rows


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "lefty"}, "lefty"),
        ({"outcome": "same"}, "one value only"),
        ({"outcome": "region"}, "3 levels.*Name the level"),
        ({"outcome": "rare"}, "in 4 of 1,500 rows. That is too few"),
        ({"outcome": "left", "event": "Gone"}, "never 'Gone'.*No and Yes"),
        ({"outcome": "left", "value": "region"}, "not a column of numbers"),
        ({"event": "Yes"}, "needs an outcome"),
    ],
)
def test_an_outcome_that_cannot_serve_is_explained(options, message):
    with pytest.raises(InputError, match=message):
        somlab.analyze(FRAME.with_columns(same=pl.lit("No"), rare=pl.int_range(len(FRAME)) < 4), **options)


@pytest.mark.parametrize(("column", "event"), [("left", "no"), ("region", "west")])
def test_any_level_can_be_the_event(column, event):
    outcome = somlab.analyze(FRAME[:300], outcome=column, event=event, features=["tenure", column], **QUICK).outcome
    assert outcome.label.lower() == f"{column} = {event}"
    assert outcome.rate == pytest.approx((FRAME[column][:300].str.to_lowercase() == event).mean())


def test_one_rows_outcome_cannot_be_read_from_a_saved_model():
    """The row is as exposed as can be: far from all others, alone in having a gap, and with a huge amount."""
    lone = pl.int_range(300) == 0
    frame = FRAME[:300].drop("left").with_columns(tenure=pl.when(lone).then(150).otherwise("tenure"))
    frame = frame.with_columns(pl.when(~lone).then("idle0"))
    one, other = (
        somlab.analyze(frame.with_columns(debt=np.append(secret, 100 * CHANCE[1:300])), outcome="debt", **QUICK).model
        for secret in (876_543.0, 912_345.0)
    )
    assert one.outcome.scorer == other.outcome.scorer
    assert "87654" not in str(one.outcome.to_dict())


def test_the_figures_show_the_studys_numbers_and_keep_text_as_text(study):
    study = study.rename(None, 0, "<b>x</b>")
    found = study.outcome.segments(study.partition())
    bubbles = plots.outcome_segments(study).data
    assert [bubble.y[0] for bubble in bubbles] == [one.rate for one in found]
    assert np.argmax([bubble.marker.size for bubble in bubbles]) == np.argmax([one.at_stake for one in found])
    assert bubbles[0].name == "&lt;b&gt;x&lt;/b&gt;"
    assert plots.outcome_gains(study, top=0.1).data[-1].y[0] == pytest.approx(study.outcome.top(0.1).caught)
    assert "Hot spot 1" in str(plots.outcome_map(study).data)
    assert plots.outcome_by_k(study).data[0].y[0] == 0.5
    with pytest.raises(InputError, match="no outcome"):
        plots.outcome_map(somlab.analyze(FRAME[:100].drop("left"), **QUICK))


def test_a_segment_of_one_row_keeps_its_outcome_out_of_the_model():
    study = somlab.analyze(FRAME[:300], outcome="left", **QUICK)
    study = study.with_cells(None, [np.flatnonzero(study.hits == 1)[0]])
    saved = somlab.load_model(study.model.to_bytes())
    assert not saved.partitions["som"].summary.totals["left"][-1].any()
    assert study.outcome.summary(study.partition())["segments"][-1]["rate"] is None
