import numpy as np
import pytest

import somlab
from benchmarks.clouds import groups
from somlab import plots
from somlab.evidence.choice import compare_k
from somlab.evidence.structure import assess_structure
from somlab.plots import theme
from somlab.plots.choice import draw_k_evidence, draw_structure
from tests.plots.drawn import panel_titles, texts


@pytest.fixture(scope="module")
def evidence():
    return compare_k(groups(np.random.default_rng(0), 300, 2, 4, separation=9), max_k=6, n_refits=2)


def drawn_at(evidence, k=4):
    return draw_k_evidence(evidence, k, evidence.labels[k - 1], range(k))


def segment_bars(figure):
    return next(trace for trace in figure.data if trace.type == "bar")


def test_the_curves_show_the_evidence(evidence):
    drawn = [trace.y for trace in drawn_at(evidence).data if getattr(trace, "mode", "") == "lines+markers"]
    names = ("unexplained", "silhouette", "davies_bouldin", "gap", "stability")
    np.testing.assert_array_equal(drawn, [getattr(evidence, name) for name in names])


def test_segments_of_one_k_never_overlap_and_are_as_tall_as_their_share(evidence):
    bars = segment_bars(drawn_at(evidence))
    for k in evidence.ks:
        tops, heights = (np.array(values)[np.array(bars.x) == k] for values in (bars.base, bars.y))
        order = np.argsort(tops)
        assert ((tops + heights)[order][:-1] < tops[order][1:]).all()
        np.testing.assert_allclose(heights / heights.sum(), np.bincount(evidence.labels[k - 1]) / 300)


def test_segments_keep_the_colours_that_they_have_elsewhere(evidence):
    slots = [9, 2, 5, 7]
    bars = segment_bars(draw_k_evidence(evidence, 4, 3 - evidence.labels[3], slots))
    assert np.array(bars.marker.color)[np.array(bars.x) == 4].tolist() == theme.segment_colors(slots[::-1])


def test_a_valley_is_drawn_only_where_there_is_one(evidence):
    def lines_and_floors(found):
        figure = draw_structure(found)
        return len(figure.data), len(figure.layout.shapes)

    assert lines_and_floors(evidence.structure) == (3, 3)
    assert lines_and_floors(assess_structure(np.random.default_rng(0).normal(size=(600, 2)))) == (2, 0)
    assert lines_and_floors(assess_structure([[1.0], [2.0], [3.0]])) == (0, 0)


def test_one_distinct_row_can_be_drawn():
    assert len(segment_bars(draw_k_evidence(compare_k(np.ones((5, 2))), 3, np.arange(5) % 3, range(3))).x) == 1


def test_the_stable_values_of_k_stand_side_by_side_with_their_shares():
    study = somlab.analyze(np.random.default_rng(0).normal(size=(400, 2)) * [3, 1], scaling="none", shape=(5, 9))
    evidence, figure = study.choose_k(), plots.stable_cuts(study)
    assert len(evidence.stable) > 1
    assert [int(title.split()[0]) for title in panel_titles(figure)] == list(evidence.stable)
    assert sum("suggested" in title for title in panel_titles(figure)) == 1
    shares = [float(text[:-1]) for text in texts(plots.stable_cuts(study, ks=[3])) if text.endswith("%")]
    assert sorted(shares) == pytest.approx(np.sort(np.bincount(evidence.labels[2])) / 4, abs=0.5)
    with pytest.raises(somlab.InputError, match="from 1 to"):
        plots.stable_cuts(study, ks=[0])
