"""Over random settings, what a text says holds in its figure, and answers are judged on the numbers shown."""

import re

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks.classroom import random_settings
from somlab import phrases
from somlab.lessons import draw, lessons, shown
from somlab.lessons.topics import bad_starts, how_a_map_learns, k_means, shapes


def part(lesson, number=1):
    return lessons()[lesson].parts[number - 1]


def random_scenes(lesson, number=1, n=10, **fixed):
    rng = np.random.default_rng(1)
    return [part(lesson, number).scene(random_settings(part(lesson, number), rng) | fixed) for _ in range(n)]


def numbers(text):
    return [float(found) for found in re.findall(r"-?\d+(?:\.\d+)?", text.replace(",", ""))]


def points(trace):
    return np.column_stack([trace["x"], trace["y"]])


def diamonds(plot):
    return next(points(trace) for trace in plot.traces if trace.get("marker", {}).get("symbol") == "diamond")


def test_shown_values_are_those_that_are_written():
    for value in np.random.default_rng(0).lognormal(0, 7, 300):
        assert phrases.number(shown.number(value)) == phrases.number(value)
        assert shown.decimals(value) == float(f"{value:.2f}")
    assert [shown.percent(share) for share in (0, 0.296, 0.996, 1)] == [0, 30, 99.6, 100]


def k_means_settings():
    yield {"starts": [[4, 4], [3, 7]]}
    yield {"starts": [[1, 2], [2, 2], [1, 6]]}
    yield from ({"rows": k_means.SIX["rows"][:n]} for n in range(2, 6))
    rng = np.random.default_rng(0)
    for _ in range(60):  # on whole numbers, ties and centres without rows are common
        yield {"rows": rng.integers(1, 8, (rng.integers(2, 9), 2)).tolist()} | {
            "starts": rng.integers(1, 8, (rng.integers(1, 5), 2)).tolist()
        }


def test_k_means_never_raises_the_sse_and_ends_finished_at_its_means():
    for values in k_means_settings():
        scene = part("k-means").scene(values)
        if not scene.questions:
            assert "Add rows" in scene.frames[0].caption
            continue
        assert (np.diff(scene.frames[-1].panels[-1].traces[0]["y"]) <= 1e-9).all(), values
        assert "finished" in scene.frames[-1].caption, values
        for frame in scene.frames:
            rows = frame.panels[0].traces[-1]
            labels, centers = rows["marker"]["color"], diamonds(frame.panels[0])
            if "mean of its rows" in frame.caption:
                means = [points(rows)[labels == label].mean(axis=0) for label in range(len(centers))]
                assert centers == pytest.approx(np.array(means)), values
        colors = [frame.panels[0].traces[-1]["marker"]["color"] for frame in scene.frames[1:4]]
        changed = (colors[-1] != colors[-2]).sum() if len(colors) == 3 else 0
        assert scene.questions[2].check(["None", "One", "Two", "More"][min(changed, 3)]), values


def test_what_is_said_of_outliers_can_be_seen():
    outliers = bad_starts.WITH_OUTLIERS[-3:]
    for scene in random_scenes("bad-starts", n=16, outliers=True):
        started = int((cdist(diamonds(scene.frames[0].panels[0]), outliers).min(axis=1) == 0).sum())
        furthest = cdist(diamonds(scene.frames[-1].panels[0]), bad_starts.BLOBS).min(axis=1).max()
        ends_well, waste, keep = scene.questions
        assert bool(waste.done) == (furthest > 5)
        assert ("cannot cross" in ends_well.why) == (ends_well.right == "No")
        for task in (task for task in (waste, keep) if task.done):
            assert f"{started or 'No'} centre" in task.why.partition(". ")[2 if task is waste else 0]
            assert started or "goes straight" not in task.why


def test_the_best_start_is_good_just_when_some_start_is():
    for seeding in ("Random rows", "k-means++"):
        for starts in (1, 2, 4, 12):
            question = part("bad-starts", 2).scene({"seeding": seeding, "starts": starts}).questions[0]
            assert (question.right == "No") == question.why.startswith("No start")
            assert not question.why.startswith("0")


def test_a_median_on_a_row_is_put_down_to_chance():
    chance, usual = (part("bad-starts", 3).scene({"stray": [at]}).questions[1] for at in ([2.6, 4], [13, 4]))
    assert (chance.solution, usual.solution) == ("Median or Medoid", "Medoid")
    assert "the median does so by chance" in chance.why and "made-up" not in chance.why


def test_memberships_are_judged_as_their_bars_read():
    verdicts = set()
    for x in np.arange(0, 0.5, 0.1):
        for y in (-0.5, -0.4):
            scene = part("soft-membership").scene({"probe": [[x, y]]})
            bars = numbers(" ".join(scene.frames[0].panels[1].traces[0]["text"]))
            assert bool(scene.questions[1].done) == (min(bars) >= 30)
            verdicts.add(scene.questions[1].done)
    assert len(verdicts) == 2
    for scene in random_scenes("soft-membership", 2, n=5):
        blue, orange = numbers(scene.questions[0].why)
        assert scene.questions[0].right == ("Neither" if blue == orange else "Blue" if blue > orange else "Orange")


@pytest.mark.parametrize("cloud", how_a_map_learns.CLOUDS)
def test_the_unfolding_net_shows_the_hits_and_distances_that_it_asks_about(cloud):
    scene = part("how-a-map-learns", 2).scene({"cloud": cloud})
    first_epoch, darkest = scene.questions
    assert first_epoch.right == "It rises"  # as its explanation takes for granted
    assert [numbers(frame.caption)[-1] for frame in scene.frames[:2]] == numbers(first_epoch.why)[:2]
    hits = next(panel for panel in scene.frames[-1].panels if panel.title == "Hits").traces[0]["text"]
    dark, rest = numbers(darkest.why)
    assert np.mean(np.array(hits, dtype=float)) == pytest.approx(0.2 * dark + 0.8 * rest, abs=0.07)


def test_a_fold_that_is_counted_is_drawn():
    for scene in random_scenes("how-a-map-learns", 3, n=4):
        tinted = sum("fill" in trace for trace in scene.frames[-1].panels[0].traces)
        assert numbers(scene.questions[0].why)[0] == tinted
        assert (scene.questions[0].right == "Yes") == bool(tinted) != bool(scene.questions[1].done)


def test_edge_effects_are_judged_on_the_numbers_shown():
    for sigma in np.arange(0.3, 1.6, 0.1):
        scene = part("reading-a-map", 3).scene({"sigma": sigma})
        crowding, span = scene.questions
        assert bool(span.done) == (numbers(scene.frames[0].caption)[0] >= 90)
        rim, inner, margin = numbers(crowding.why)
        assert crowding.right == ("On the rim" if rim - inner > margin else "About the same")


def test_a_shape_is_judged_on_the_ari_shown_and_says_what_that_leaves_out():
    rng = np.random.default_rng(0)
    for name, shape in shapes.SHAPES.items():
        scene = part("shapes").scene({"shape": name, "seed": int(rng.integers(1000))})
        question, truth = scene.questions[0], scene.frames[0].panels[0].traces[0]["marker"]["color"]
        by_kmeans, by_map, good = numbers(question.why)
        assert question.right == shapes.VERDICTS[by_kmeans > good, by_map > good]
        assert ("leaving out" in question.why) == (truth < 0).any()
        assert (shape.moral in question.why) == (question.right == shape.usual_verdict)


def test_k_means_misses_the_best_partition_only_where_the_titles_differ():
    for scene in random_scenes("clustering", 3, n=8):
        best, found = (numbers(panel.title)[-1] for panel in scene.frames[0].panels[:2])
        assert (found > best) == ("missed" in scene.frames[0].caption) == bool(scene.questions[1].done)


def test_single_link_is_perfect_on_the_rings_and_the_units_part_whom_the_caption_says():
    assert "hierarchical 1.00" in part("clustering", 2).scene({"shape": "Rings"}).questions[0].why
    for unit in part("distance", 2).controls["unit"].options:
        frame = part("distance", 2).scene({"unit": unit}).frames[0]
        rows = frame.panels[0].traces[1]
        feature = rows["x" if "young" in frame.caption else "y"]
        assert abs(np.corrcoef(feature, rows["marker"]["color"])[0, 1]) > 0.8, unit


@pytest.mark.parametrize(
    ("number", "cure"), [(1, {"automatic": True}), (2, {"coding": "With a fair say"}), (3, {"share": True})]
)
def test_a_plain_preparation_misses_the_groups_that_somlabs_finds(number, cure):
    assert "misses" in part("what-shapes-a-map", number).scene().frames[0].caption
    for scene in random_scenes("what-shapes-a-map", number, n=3, **cure):
        bars, caption = scene.frames[0].panels[-1].traces[0], scene.frames[0].caption
        black = bars["x"][np.array(bars["marker"]["color"]) == draw.INK]
        assert "finds" in caption and numbers(caption)[0] == pytest.approx(100 * black.sum(), abs=0.51)


@pytest.mark.parametrize("gaps", [10, 20, 35])
def test_gaps_make_a_crowd_only_when_they_are_filled(gaps):
    for treatment, answer in [("Filled with the median", "Yes"), ("Left out", "No")]:
        assert part("what-shapes-a-map", 4).scene({"gaps": gaps, "treatment": treatment}).questions[0].right == answer
