"""What holds for every lesson, so a new module is tested with no further work."""

import json
import re
import subprocess
import sys

import numpy as np
import plotly.graph_objects as go
import pytest

from benchmarks.classroom import random_settings
from somlab.lessons import Calculate, Choose, Points, Slider, Task, course, lessons, topics

PARTS = {f"{name}/{i + 1}": part for name, lesson in lessons().items() for i, part in enumerate(lesson.parts)}
every_part = pytest.mark.parametrize("part", PARTS.values(), ids=PARTS)


def awkward_settings(part, rng):
    """Random settings, at times with sliders at their ends and points on top of each other."""
    values = random_settings(part, rng)
    for name, control in part.controls.items():
        if isinstance(control, Slider) and rng.random() < 0.5:
            values[name] = float(rng.choice([control.low, control.high]))
        if isinstance(control, Points) and rng.random() < 0.3:
            values[name] = [values[name][rng.integers(i + 1)] for i in range(len(values[name]))]
    return values


def test_the_course_has_eleven_lessons_and_then_practice():
    assert [lesson.number for lesson in lessons().values()] == [*range(1, 12), None]


@every_part
def test_a_part_opens_with_valid_figures_and_nothing_solved(part):
    scene = part.scene()
    sent = json.loads(scene.json)
    assert len(scene.questions) >= 2
    assert not any(question.check(None) for question in scene.questions)
    for panel in sent["frames"][-1]["panels"]:
        if "traces" in panel:  # plotly refuses what it does not know
            go.Figure([sent["pool"][i] for i in panel["traces"]], sent["pool"][panel["layout"]])
            assert all(
                isinstance(part.controls[name], Points) for name in filter(None, [*panel["drag"], panel["click"]])
            )


@every_part
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_setting_gives_a_scene_whose_questions_can_be_answered(part):
    rng = np.random.default_rng(0)
    for _ in range(4):
        scene = part.scene(awkward_settings(part, rng))
        assert len(scene.json) < 1_500_000
        for frame in scene.frames:
            assert frame.caption and " nan" not in frame.caption
            assert frame.panels  # or there would be nothing to mend the settings on
            assert not scene.questions or len(frame.panels) == len(set(scene.mosaic) - {" ", "."})
        for question in scene.questions:
            assert question.why
            assert not re.search(
                r"\b1 (rows|centres|starts|cells|passes|meshes)|\bnan\b", question.prompt + question.why
            )
            if isinstance(question, Choose):
                assert any(question.check(option) for option in question.options)
            elif isinstance(question, Calculate):
                assert question.check(float(question.solution.replace(",", "")))
                assert question.check(question.right * 1.02 + 1) is False
            else:
                assert isinstance(question, Task)


@every_part
def test_unusable_values_fall_back_to_the_defaults(part):
    for junk in ["text", float("nan"), 1e300, [[1, "a"]], [[0, 0]] * 500, {"a": 1}, [None]]:
        assert part.clean(dict.fromkeys([*part.controls, "other"], junk)) == part.clean(None)


def test_values_out_of_range_are_brought_inside():
    part = PARTS["how-a-map-learns/1"]
    assert part.clean({"sigma": 99, "rate": -5, "row": [[1e9, -1e9]]}) == {
        "sigma": 4,
        "rate": 0.1,
        "row": ((8.1, -2.3),),
    }


def test_adding_a_module_adds_a_lesson(tmp_path, monkeypatch):
    (tmp_path / "my_topic.py").write_text("from somlab.lessons import Lesson\nLESSON = Lesson(12, 'Mine', '', [])")
    monkeypatch.setattr(topics, "__path__", [*topics.__path__, str(tmp_path)])
    assert list(course.lessons.__wrapped__())[-3:] == ["what-shapes-a-map", "my-topic", "practice"]


def test_the_lessons_do_not_import_dash():
    code = "import sys, somlab.lessons as course; course.lessons(); sys.exit('dash' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
