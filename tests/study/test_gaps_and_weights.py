from unittest import mock

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

import somlab

FEATURES = ["age", "spend", "visits", "region"]


def blanked(frame, columns, rows):
    return frame.with_columns(frame[name].clone().scatter(rows, None) for name in columns)


@pytest.fixture(scope="module")
def gapped(customers):
    frame = blanked(blanked(customers, ["spend", "region"], np.arange(10, 600, 3)), FEATURES, [0, 599])
    methods = ["som", "kmeans", "fcm", "ward"]
    return somlab.analyze(frame, k=3, features=FEATURES, methods=methods, learn_weights=False)


def test_gaps_make_no_segment(gapped, truth):
    for key in gapped.partitions:
        assert adjusted_rand_score(truth[1:-1], gapped.labels(key)[1:-1]) > 0.97


def test_a_row_with_nothing_known_has_no_segment(gapped):
    assigned = gapped.assignments()
    blank = assigned.select("segment", "segment_name", "cell", "segment_ward", "distance", "known", "membership_fcm_0")
    assert blank.row(0) == blank.row(599) == (-1, None, -1, -1, None, 0, None)
    assert assigned["known"].gather([1, 3, 10]).to_list() == [1, 0.75, 0.5]
    assert gapped.sizes()["rows"].sum() == gapped.hits.sum() == 598
    assert [note.count for note in gapped.remarks if note.topic == "nothing known"] == [2]
    everywhere = range(gapped.grid.n_cells)
    assert gapped.select(cells=everywhere).sum() == 598
    assert gapped.with_cells("som", everywhere, "All").labels("som")[[0, 1]].tolist() == [-1, 0]
    assert not gapped.is_outlier[0] and not len(gapped.find("00000").similar_rows)


def test_every_view_bears_a_row_with_nothing_known(gapped, tmp_path):
    for layer in somlab.study.LAYERS:
        gapped.layer(layer)
    gapped.planes(source="rows"), gapped.plane_readings(), gapped.fuzziness("fcm"), gapped.cell_shape_table()
    gapped.centers("ward"), gapped.tree, gapped.method_table(stability=False), gapped.compare().to_dict()
    assert gapped.drift(gapped.table.frame).movers.is_empty()
    somlab.write_report(gapped, tmp_path / "report.html")


def test_the_complete_matrix_fills_a_gap_from_its_own_prototype(gapped):
    spend = gapped.preparation.encodings["spend"].columns
    assert gapped.matrix[10, spend] == gapped.som.prototypes_[gapped.cells[10], spend]
    assert np.isfinite(gapped.matrix).all()


def test_gaps_score_as_they_trained(gapped):
    model = somlab.load_model(gapped.model.without(["ward"]).to_bytes())
    scored = somlab.score(model, gapped.table.frame).assignments()
    assert_frame_equal(scored, gapped.assignments().select(scored.columns))


@pytest.fixture(scope="module")
def weighted_and_repeated(customers, truth):
    counts = np.where(truth == 2, 6, np.random.default_rng(0).integers(0, 3, len(truth)))
    frame = customers.drop("customer_id", "joined").with_columns(count=counts)
    options = {"k": 3, "features": FEATURES[:3], "scaling": "none", "learn_weights": False, "lead": "kmeans"}
    options |= {
        "som": somlab.SOM((5, 6), init=np.random.default_rng(1).normal(300, 200, (30, 3)), epochs=8, sigma=(3, 1))
    }
    repeated = frame.drop("count")[np.repeat(np.arange(len(counts)), counts)]
    # Privacy counts rows and not their weight, so it would blur the two maps differently.
    with mock.patch("somlab.study.training.blur_lone_rows", lambda placement: placement):
        return somlab.analyze(frame, row_weights="count", **options), somlab.analyze(repeated, **options), counts


def test_weights_equal_repeats(weighted_and_repeated):
    weighted, repeated, counts = weighted_and_repeated
    np.testing.assert_allclose(weighted.som.prototypes_, repeated.som.prototypes_)
    np.testing.assert_allclose(weighted.weighted_hits, repeated.hits)
    for key in ("som", "kmeans"):
        assert (np.repeat(weighted.labels(key), counts) == repeated.labels(key)).all()
        np.testing.assert_allclose(weighted.cell_weights(key), repeated.cell_counts(key))
        ours, theirs = (one.model.partitions[key].summary.means("churn") for one in (weighted, repeated))
        np.testing.assert_allclose(ours, theirs)
    for statistic in ("mean", "median"):
        assert_frame_equal(*(one.profile(statistic=statistic).drop("rows", "name") for one in (weighted, repeated)))


def test_contrasts_are_weighted(weighted_and_repeated):
    ours, theirs = (one.contrast(one.select(between={"age": (30, None)})) for one in weighted_and_repeated[:2])
    assert_frame_equal(*(one.sort("label").select("label", "mean", "reference_mean") for one in (ours, theirs)))


def test_the_weights_are_no_feature_and_need_not_be_scored(weighted_and_repeated):
    weighted = weighted_and_repeated[0]
    assert "count" not in weighted.columns
    scored = somlab.score(weighted.model, weighted.table.frame.drop("count"))
    assert (scored.labels() == weighted.labels()).all()
    assert any(note.topic == "row weights" and note.importance for note in scored.remarks)


@pytest.mark.parametrize(("bad", "message"), [(-1, "negative number in 1 row"), (None, "gap")])
def test_bad_weights_are_refused(customers, bad, message):
    frame = customers.with_columns(w=pl.Series([bad, *range(1, 600)]) / 7)
    with pytest.raises(somlab.InputError, match=message):
        somlab.analyze(frame, row_weights="w")
    with pytest.raises(somlab.InputError, match="'v'"):
        somlab.analyze(frame, row_weights="v")
