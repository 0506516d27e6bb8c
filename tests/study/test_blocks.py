import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.metrics import adjusted_rand_score

import somlab
from somlab.table import blocks
from somlab.table.blocks import ParquetBlocks, large_parquet
from tests.customers import make_customers

OPTIONS = {"k": 3, "describe": ["churn", "plan", "joined"], "methods": ["som", "kmeans", "fcm", "kmedoids"]}


@pytest.fixture(scope="module")
def table():
    """Sorted by group, so that no block is like the whole."""
    frame, group = make_customers(3000)
    return frame[np.argsort(group)], np.sort(group)


@pytest.fixture(scope="module")
def source(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parts")
    for number, (start, size) in enumerate([(0, 1500), (1500, 0), (1500, 1), (1501, 99), (1600, 1400)]):
        table[0].slice(start, size).write_parquet(folder / f"part-{number * 4}.parquet")
    return ParquetBlocks.open(folder, block_rows=700)


@pytest.fixture(scope="module")
def trained(source):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "SAMPLE_ROWS", 400)
        return somlab.analyze_blocks(source, **OPTIONS)


def test_blocks_are_small_and_hold_every_row_in_order(source, table):
    assert max(span.n_rows for span in source.spans) <= 700
    assert pl.concat(span.read() for span in source.spans).equals(table[0])
    assert large_parquet(source.path) is None


def test_training_goes_past_the_sample(trained, table):
    assert trained.sample.n_rows == 400
    assert any("sample of 400 of the 3,000" in note for note in trained.sample.notes)
    whole = somlab.score(trained.model, table[0])
    assert adjusted_rand_score(table[1], whole.labels("som")) > 0.99
    means = [np.nanmean(whole.placement.gapped[whole.labels("kmeans") == segment], axis=0) for segment in range(3)]
    np.testing.assert_allclose(trained.model.partitions["kmeans"].clusterer.cluster_centers_, means, atol=1e-9)
    assigned = whole.assignments("churn")
    np.testing.assert_allclose(
        assigned["forecast_som_churn"], assigned.select(pl.mean("churn").over("segment_som"))[:, 0]
    )


def test_results_by_block_are_those_in_memory(trained, source, table, tmp_path):
    trained.model.save(tmp_path / "model.somlab")
    scored = somlab.score_blocks(somlab.load_model(tmp_path / "model.somlab"), source)
    scored.write_assignments(tmp_path / "out.parquet", "churn")
    whole = somlab.score(trained.model, table[0])
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), whole.assignments("churn"))
    assert_frame_equal(scored.profile("fcm"), whole.profile("fcm"))
    assert scored.notes == whole.notes
    assert [one["size"] for one in trained.summary()["partitions"]["som"]["segments"]] == whole.sizes()[
        "rows"
    ].to_list()


def test_a_method_that_cannot_predict_is_refused(source):
    with pytest.raises(somlab.InputError, match="ward cannot label"):
        somlab.analyze_blocks(source, k=3, methods=["ward"])


def test_a_dask_cluster_gives_the_same_model_and_rows(trained, source, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(blocks, "SAMPLE_ROWS", 400)
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **addresses) as cluster:
        remote = somlab.analyze_blocks(source, **OPTIONS, scheduler=cluster.scheduler_address)
        assigned = pl.concat(remote.assignments("churn"))
        prototypes = remote.model.som.prototypes_
        del remote  # which closes its connection
        done = cluster.scheduler.task_prefixes
        assert any("prepare" in name for name in done) and any("assign" in name for name in done)
    np.testing.assert_allclose(prototypes, trained.model.som.prototypes_, atol=1e-9)
    assert_frame_equal(assigned, pl.concat(trained.assignments("churn")))


def test_a_table_in_memory_goes_by_blocks_with_its_weights_and_notes(table, monkeypatch):
    monkeypatch.setattr(blocks, "SAMPLE_ROWS", 400)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 9_000)
    frame = table[0].with_columns(table[0]["age"].cast(pl.String).scatter(5, "old"), w=1 + pl.col("churn") * 4)
    read = somlab.read_table(frame.write_csv().encode(), name="march.csv")
    large = somlab.analyze_blocks(read, k=3, row_weights="w", describe=["churn", "plan", "joined"], lead="kmeans")
    whole = somlab.score(large.model, read)
    assert len(large.workers.blocks.spans) == 3
    assert_frame_equal(pl.concat(large.assignments()), whole.assignments())
    assert_frame_equal(large.profile(), whole.profile())
    assert read.notes and set(read.notes) <= set(large.notes)
    rows = np.ma.masked_invalid(whole.placement.gapped)
    means = [np.ma.average(rows, axis=0, weights=whole.row_weights * (whole.labels() == one)) for one in range(3)]
    np.testing.assert_allclose(whole.centers(), means, atol=1e-9)


def test_columns_that_are_named_like_ours_are_as_in_memory(tmp_path):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), schema=["share", "rows"])
    frame = frame.with_columns(row_number=pl.int_range(5000, 5300))
    study = somlab.analyze(frame, 2, id="row_number")
    for table in (frame, frame.drop("row_number")):
        table.write_parquet(path := tmp_path / f"{table.width}.parquet")
        in_blocks = somlab.score_blocks(study.model, ParquetBlocks.open(path, block_rows=100))
        in_memory = somlab.score(study.model, table)
        assert_frame_equal(pl.concat(in_blocks.assignments(slim=True)), in_memory.assignments(slim=True))
        assert_frame_equal(in_blocks.sizes(), in_memory.sizes())
