"""The lesson server as a class uses it, on loopback."""

import http.client
import json
import re

import numpy as np
import pytest
from typer.testing import CliRunner

from benchmarks.classroom import STUDENTS, Student, at_once
from somlab.cli import build_app
from somlab.dashboards.learn import create_app, link, teacher_link
from somlab.dashboards.learn.app import MAX_REQUEST_BYTES, reply
from somlab.dashboards.learn.pages import page
from somlab.dashboards.learn.places import find_place
from somlab.dashboards.server import Server
from somlab.errors import InputError
from somlab.lessons import lessons


@pytest.fixture(scope="module")
def app():
    return create_app()


@pytest.fixture(scope="module")
def server(app):
    with Server(app.server, port=0) as running:
        yield running


def test_thirty_students_at_once_each_get_their_own_scene_and_marks(server):
    def lesson(number, student):
        for turn in range(3):
            # With one centre, the first SSE is the plain sum of squared distances to it.
            rows, start = [[1 + number / 10, 1], [5, 2 + turn]], [2, 3]
            sse = round(float(((np.array(rows) - start) ** 2).sum()), 2)
            values = {"rows": rows, "starts": [start]}
            asked = lessons()["k-means"].parts[0].scene(values).questions[0].fingerprint
            answer = student.play("/k-means", values, answers=[[asked, sse + number % 2]])
            caption = json.loads(answer["scene"])["frames"][1]["caption"]
            assert float(re.findall(r"\*\*([\d.]+)\*\*", caption)[0]) == pytest.approx(sse, abs=0.051)
            assert answer["solved"][0] == (number % 2 == 0)
        return student.play("/practice", {"seed": 7})["key"]

    maps = at_once([Student(server.port, server.token) for _ in range(STUDENTS)], lesson)
    assert len(maps) == 30 and len(set(maps)) == 1


@pytest.mark.parametrize("path", ["/", "/k-means", "/practice/key?seed=7", "/plotly.min.js", "/_dash-layout"])
def test_nothing_is_served_without_the_token(server, path):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=30)
    connection.request("GET", path)
    assert connection.getresponse().status == 403
    connection.close()


def test_only_the_teachers_link_opens_answer_keys(app):
    student, teacher = app.server.test_client(), app.server.test_client()
    student.get("/?teacher=guess")
    arrival = teacher.get(teacher_link(app.server, "/practice?seed=7"))
    assert arrival.location == "?seed=7"  # a projector does not show the secret
    assert [client.get("/practice/key?seed=7").status_code for client in (student, teacher)] == [403, 200]
    assert student.get("/practice/worksheet?seed=7").status_code == 200


def test_the_app_has_no_way_to_send_or_open_a_table(app):
    answered = {output for output, callback in app.callback_map.items() if "callback" in callback}
    assert answered == {"..page.children...opened.data..", "..reply.data...quiz.children.."}
    assert "path" not in page({"path": "/data"})[1]


def test_a_request_past_the_limit_is_refused(server):
    with pytest.raises(RuntimeError, match="413"):
        Student(server.port, server.token).play("/k-means", {"rows": "x" * MAX_REQUEST_BYTES})


def test_a_scene_that_the_browser_has_is_not_sent_again():
    first = reply({"path": "/distance"})[0]
    assert first["scene"] and reply({"path": "/distance", "drawn": first["key"]})[0]["scene"] is None


def test_an_answer_to_an_earlier_figure_is_not_marked():
    answers = [[lessons()["distance"].parts[0].scene().questions[0].fingerprint, 11]]
    assert reply({"path": "/distance", "answers": answers})[0]["solved"][0]
    moved = {"path": "/distance", "answers": answers, "values": {"ends": [[0, 0], [1, 1]]}}
    assert "feedback" not in str(reply(moved)[1])


@pytest.mark.parametrize(
    ("path", "change", "stands"),
    [
        ("/shapes", {"shape": "Rings"}, False),
        ("/bad-starts", {"start": 2}, False),
        ("/how-a-map-learns/2", {"cloud": "Square"}, False),
        ("/reading-a-map", {"spot": [[3, 3]]}, True),
    ],
)
def test_an_answer_stands_only_while_the_same_thing_is_on_show(path, change, stands):
    question = find_place(path).part.scene().questions[0]
    work = {"path": path, "answers": [[question.fingerprint, question.solution]], "solved": [True]}
    assert "pip right" in str(reply(work)[1])
    card = str(reply(work | {"values": change})[1])
    assert ("feedback" in card, "pip right" in card) == (stands, stands)


@pytest.mark.parametrize("junk", ["text", 7, [[1], None, [2, {}]], {"a": 1}])
def test_unusable_work_counts_as_none(junk):
    answer, card = reply({"path": "/distance", "values": junk, "answers": junk, "question": junk})
    assert not any(answer["solved"]) and card


@pytest.mark.parametrize("search", ["?seed=abc", "?seed=-1", "?seed=12345678"])
def test_a_bad_seed_in_the_address_is_explained(search, server):
    assert "whole number from 0" in str(page({"path": "/practice", "search": search})[0])
    with pytest.raises(RuntimeError, match="400"):
        Student(server.port, server.token).fetch(f"/practice/worksheet{search}")


def test_links_name_a_lesson_or_a_map():
    assert [link(None, None), link("k-means", None), link(None, 7)] == ["/", "/k-means", "/practice?seed=7"]
    with pytest.raises(InputError, match="distance, clustering, k-means"):
        link("kmeans", None)
    with pytest.raises(InputError, match="for practice"):
        link("k-means", 7)


def test_the_command_writes_a_worksheet_and_its_key(tmp_path):
    result = CliRunner().invoke(build_app(), ["learn", "--seed", "7", "--worksheet", str(tmp_path)])
    assert result.exit_code == 0
    assert "Answer:" in (tmp_path / "map-7-key.html").read_text(encoding="utf-8")
    assert "Answer:" not in (tmp_path / "map-7-worksheet.html").read_text(encoding="utf-8")
