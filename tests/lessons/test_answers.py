"""The lessons' answers, against worked examples and against what their text promises."""

import pytest

from somlab.lessons import Task, lessons
from somlab.lessons.topics import bad_starts, how_many, k_means, reading_a_map, shapes


def scene(lesson, number=1, **values):
    return lessons()[lesson].parts[number - 1].scene(values)


def solutions(*place, **values):
    return [question.solution for question in scene(*place, **values).questions]


def settings_tried(part):
    """What a student might do: each option, each end of a slider, a few new starts, and clicks all over a map."""
    for name, control in part.controls.items():
        yield from ({name: value} for value in getattr(control, "options", []))
        if hasattr(control, "low"):
            yield from ({name: value} for value in (control.low, control.high))
        if name == "start":
            yield from ({name: seed} for seed in range(1, 8))
        if name == "spot":
            yield from ({name: [[x, y]]} for x in range(0, 19, 3) for y in range(0, 13, 3))


FOUND_BY_THOUGHT = {
    "distance": [{"ends": [[2, 3], [2, 7]]}],
    "k-means": [{"starts": [[8, 5], [4, 4], [7, 2]]}],
    "bad-starts": [
        {"outliers": True, "seeding": "Farthest"},
        {"outliers": True, "seeding": "Filtered farthest"},
        {"stray": [[19, 5]]},
    ],
    "soft-membership": [{"probe": [[0.2, -0.3]]}],
    "how-a-map-learns": [{"hexagons": [[0, 0]]}],
    "what-shapes-a-map": [{"automatic": True}, {"copies": 6, "share": True}],
    "compression": [{"k": k} for k in range(6, 10)],
}


@pytest.mark.parametrize("name", [name for name in lessons() if name != "practice"])
def test_every_task_can_be_done(name):
    for part in lessons()[name].parts:
        undone = {i for i, question in enumerate(part.scene().questions) if isinstance(question, Task)}
        for values in [*FOUND_BY_THOUGHT.get(name, []), *settings_tried(part)]:
            undone = {i for i in undone if not part.scene(values).questions[i].done}
        assert not undone, part.title


def test_distances_are_those_of_the_worked_example():
    table = scene("distance").frames[0].panels[-1]
    shown = [[getattr(cell, "text", cell) for cell in row] for row in table.rows]
    assert {p: length for p, _, length in shown}.items() >= {"1": "7", "2": "5", "3": "4.5", "∞": "4"}.items()
    assert solutions("distance")[:2] == ["11", "It shrinks"]
    assert solutions("distance", ends=[[0, 0], [3, 0]])[:2] == ["7", "It stays the same"]


@pytest.mark.parametrize(("unit", "driver"), [("Dollars", "Income"), ("Millions", "Age"), ("Scaled", "Both alike")])
def test_the_unit_decides_which_feature_drives_the_distance(unit, driver):
    assert solutions("distance", 2, unit=unit)[0] == driver


@pytest.mark.parametrize(
    ("preset", "sse", "answers"),
    [
        (k_means.SIX, [119, 43.6, 24.24, 6, 6], ["119", "5.2", "Two"]),
        (k_means.EIGHT, [36, 10.4, 7.88, 6.25, 6.25], ["36", "3.6", "One"]),
    ],
)
def test_k_means_follows_the_worked_examples(preset, sse, answers):
    played = scene("k-means", **preset)
    assert played.frames[-1].panels[-1].traces[0]["y"] == pytest.approx(sse)
    assert [question.solution for question in played.questions[:3]] == answers
    for frame, total in zip(played.frames[1:], sse, strict=True):
        marked = [float(cell.text) for row in frame.panels[1].rows for cell in row if not isinstance(cell, str)]
        assert sum(marked) == pytest.approx(total, abs=0.05)


def test_a_centre_without_rows_is_explained():
    played = scene("k-means", starts=[[2, 2], [7, 5], [0.2, 7.8]])
    assert played.questions[1].solution == "1"
    assert "no rows" in played.frames[2].caption


def test_more_centres_than_rows_leave_the_paper_there_to_mend_it():
    played = scene("k-means", rows=[[1, 1], [2, 2]], starts=[[1, 1], [3, 3], [5, 5]])
    assert played.frames[0].panels[0].click == "rows"
    assert "Add rows" in played.frames[0].caption


def test_nine_rows_have_their_stirling_number_of_partitions():
    assert "3,025 partitions" in scene("clustering", 3).frames[0].caption


def test_the_first_start_is_a_bad_one_and_outliers_need_the_filter():
    assert solutions("bad-starts")[0] == "No"
    ends_well = {name: solutions("bad-starts", outliers=True, seeding=name)[0] for name in bad_starts.SEEDINGS}
    assert (ends_well["Farthest"], ends_well["Filtered farthest"]) == ("No", "Yes")


def test_the_winner_covers_the_learning_rates_share_of_its_gap():
    assert scene("how-a-map-learns", row=[[2, -2]], rate=0.3).questions[0].right == pytest.approx(0.7 * 2)


def test_a_narrow_start_twists_the_map_and_a_wide_one_does_not():
    assert [solutions("how-a-map-learns", 3, sigma=sigma)[0] for sigma in (0.6, 2, 6)] == ["Yes", "Yes", "No"]


def test_the_planes_of_real_customers_read_as_the_text_says():
    assert solutions("reading-a-map", 2)[:2] == ["Spend", reading_a_map.LOTTERY]
    assert solutions("reading-a-map")[0] == "Blue"


def test_each_shape_bears_out_its_moral():
    verdicts = {shape: solutions("shapes", shape=shape)[0] for shape in shapes.SHAPES}
    unusual = {"Overlap": "Neither", "Even": "Neither", "Blobs": "Both"}
    assert verdicts == dict.fromkeys(shapes.SHAPES, "Only the map") | unusual


def test_the_number_of_groups_is_the_one_that_was_generated():
    assert [solutions("how-many", cloud=cloud)[0] for cloud in how_many.CLOUDS] == ["4", "6", "3", "None", "None", "5"]


@pytest.mark.parametrize(("k", "bits"), [(1, "0"), (4, "2"), (5, "3"), (32, "5")])
def test_a_palette_needs_whole_bits(k, bits):
    assert solutions("compression", k=k)[0] == bits
