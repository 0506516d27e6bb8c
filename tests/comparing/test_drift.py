import numpy as np
import polars as pl
import pytest

import somlab
from somlab.comparing.drift import ABSENT


@pytest.fixture(scope="module")
def later(april):
    """The first 50 customers have left, 30 are new, and the file is in another order."""
    joiners = april[:30].with_columns(customer_id="9" + pl.col("customer_id"))
    return pl.concat([april[50:], joiners]).sample(fraction=1, shuffle=True, seed=0)


@pytest.fixture(scope="module")
def scored(study, later):
    return somlab.score(study.model, later)


@pytest.fixture(scope="module")
def ways(study, scored):
    """Each id's segment before and after, worked out with dictionaries."""
    old, new = (
        dict(zip(one.table.frame["customer_id"], one.labels().tolist(), strict=True)) for one in (study, scored)
    )
    return {id: (old.get(id, ABSENT), new.get(id, ABSENT)) for id in old | new}


def test_every_id_is_in_one_move_and_each_move_gives_its_rows(study, scored, ways):
    drift = study.drift(scored)
    assert (drift.n_left, drift.n_joined, sum(move.rows for move in drift.moves)) == (50, 30, 630)
    for source, target, n_rows in drift.moves:
        rows = drift.rows(source=source, target=target)
        assert sorted(rows["customer_id"]) == sorted(id for id, way in ways.items() if way == (source, target))
        assert rows["from_name", "to_name"].rows() == [(drift.source_name(source), drift.target_name(target))] * n_rows
        assert drift.from_to.filter(From=drift.source_name(source))[drift.target_name(target)].item() == n_rows


def test_movers_include_those_who_left(study, scored, ways):
    movers = study.drift(scored).movers
    expected = [(id, old, None if new == ABSENT else new) for id, (old, new) in ways.items() if ABSENT != old != new]
    assert movers["customer_id", "from_segment", "to_segment"].rows() == expected
    assert (movers["to_name"] == "Left").sum() == 50


def test_the_cells_that_emptied_give_their_earlier_rows(study, scored):
    drift = study.drift(scored)
    assert len(drift.emptied_cells)
    assert (drift.select("before", cells=drift.emptied_cells) == np.isin(study.cells, drift.emptied_cells)).all()
    assert (drift.select(segment=drift.names[1]) == (scored.labels() == 1)).all()


def test_shares_and_cells_need_only_the_model(study, scored, later, tmp_path):
    study.model.save(tmp_path / "model.somlab")
    alone, full = somlab.score(somlab.load_model(tmp_path / "model.somlab"), later).drift(), study.drift(scored)
    assert alone.shares.equals(full.shares)
    assert alone.filled_cells.tolist() == full.filled_cells.tolist() != []
    assert (alone.movers, alone.from_to, alone.differences) == (None, None, None)
    with pytest.raises(somlab.InputError, match="earlier table"):
        alone.rows(target=ABSENT)


@pytest.mark.parametrize("change", [pl.col("spend") * 100, pl.lit(None, pl.Float64).alias("spend")])
def test_a_column_in_cents_or_gone_empty_is_named_first(study, customers, change):
    assert "spend" in study.drift(customers.with_columns(change)).sentences[0]


def test_only_the_column_that_moved_is_named(study, customers):
    (moved,) = study.drift(customers.with_columns(pl.col("age") + 8)).moved
    assert (moved.column, moved.median - moved.reference_median) == ("age", 8)


def test_repeated_ids_are_said_without_quoting_one(study, customers):
    drift = study.drift(pl.concat([customers, customers[77]]))
    assert drift.moves is None
    assert "repeats in the later table" in drift.sentences[-1] and "00077" not in drift.sentences[-1]
