import polars as pl
import pytest

from somlab import InputError, plots
from somlab.plots import theme
from tests.plots.drawn import colors_at


@pytest.fixture(scope="module")
def change(study, april):
    return study.drift(april[100:].with_columns(pl.col("spend") * 1.5))


def test_the_bars_are_the_shares_before_and_after(study, change):
    before, after = plots.share_changes(study, change).data[:2]
    assert list(before.x) == pytest.approx((study.partition().sizes / study.n_rows).tolist())
    assert list(after.x) == change.shares["share_after"].to_list()
    assert list(after.marker.color) == [theme.translucent(c, 1) for c in theme.segment_colors(study.partition().colors)]


def test_the_map_is_red_where_it_filled_and_blue_where_it_emptied(study, change):
    source = plots.drift(study, change).layout.images[0].source
    for cells, warm in ((change.filled_cells, True), (change.emptied_cells, False)):
        colors = colors_at(source, study.grid.positions[cells])
        assert colors and all((color[1:3] > color[5:7]) == warm for color in colors)


def test_a_column_that_rose_points_right(study, change, customers):
    bars = plots.column_changes(study, change).data[0]
    assert bars.x[bars.customdata.index("spend")] > 0
    assert "No column moved" in plots.column_changes(study, study.drift(customers)).layout.annotations[0].text


def test_the_flow_has_everyone_and_those_who_left(study, change):
    flow = plots.moves(study, change).data[0]
    rows = dict(zip(flow.link.customdata, flow.link.value, strict=True))
    assert sum(rows.values()) == study.n_rows
    assert sum(n for pair, n in rows.items() if pair.endswith(f",{change.ABSENT}")) == 100
    assert "Left" in flow.node.label and "Joined" not in flow.node.label


def test_without_ids_the_flow_says_why_it_cannot_be_drawn(study, april):
    with pytest.raises(InputError, match="id"):
        plots.moves(study, study.drift(april.drop(study.preparation.id)))


def test_a_share_that_hardly_fell_is_not_written_as_minus_zero(study, customers):
    nearly_the_same = pl.concat([customers] * 20).drop(study.preparation.id)[1:]
    written = plots.share_changes(study, study.drift(nearly_the_same)).to_json()
    assert "+0.0" in written and "−0.0" not in written and "\\u22120.0" not in written
