import threading

import pytest

import somlab
from somlab.dashboards import opening, shell
from somlab.dashboards import visitors as limits
from somlab.dashboards.jobs import Job
from somlab.dashboards.pages import draft, partitions, segments
from somlab.dashboards.pages.data import reading
from somlab.dashboards.pages.map.group import Group
from somlab.dashboards.sources import Source
from somlab.dashboards.states import State
from somlab.dashboards.visitor import MOST_UNDO_STEPS, Visitor
from somlab.dashboards.visitors import Visitors
from somlab.progress import Progress, Stages
from tests.dashboards.driving import do, finish, state_of


@pytest.fixture(scope="module")
def study():
    return somlab.analyze(somlab.datasets.path("iris"), k=3, shape=(4, 5))


@pytest.fixture
def first(study):
    return state_of(study)


def upload(visitor, content, name):
    return do(visitor, opening.open_upload, value=Source(name, content))


def endless(progress):
    step = Stages(progress).begin("Going on")
    while True:
        step(Progress("", 1, 2))
        threading.Event().wait(0.005)


def test_undo_and_redo_walk_through_the_edits(first, study):
    visitor = Visitor(first)
    for name in "ab":
        visitor.commit(visitor.study.rename(None, 0, name), "rename")
    seen = []
    for step in ("undo", "undo", "undo", "redo"):
        getattr(visitor, step)()
        seen.append(visitor.study.partition().names[0])
    assert seen == ["a", study.partition().names[0], study.partition().names[0], "a"]
    for number in range(2 * MOST_UNDO_STEPS):
        visitor.commit(visitor.study.rename(None, 0, f"{number}"), "rename")
    assert (len(visitor.past), visitor.future) == (MOST_UNDO_STEPS, [])


def test_a_new_tab_starts_from_its_own_browsers_work_and_then_goes_its_own_way(first, study):
    visitors = Visitors(first)
    visitors.get("ann", "1").commit(study.rename(None, 0, "Ann's"), "rename")
    second = visitors.get("ann", "2")
    assert second.study.partition().names[0] == "Ann's"
    second.undo()
    assert visitors.get("ann", "1").study.partition().names[0] == "Ann's"
    assert visitors.get("bob", "1").study is study


def test_retraining_keeps_the_other_options(first):
    visitor = Visitor(first)
    draft.change(visitor, cell_shape="rectangular", shape=None)
    assert do(visitor, draft.train).study.options == {"k": 3, "cell_shape": "rectangular"}


def test_a_failed_job_leaves_the_study_and_says_why(first, study):
    visitor = Visitor(first)
    draft.change(visitor, cut="nothing")
    assert do(visitor, draft.train).study is study
    assert "nothing" in visitor.notices[0]["message"]
    assert draft.changed(visitor) == ["cut"]


def test_a_file_that_does_not_open_can_be_undone(first, study):
    visitor = Visitor(first)
    upload(visitor, b"a,b\n1,2\n3,4\n5,6,7,8\n9,10\n", "ragged.csv")
    assert visitor.state.study is None
    assert "4" in visitor.state.problem
    visitor.undo()
    assert visitor.study is study


def test_an_upload_is_placed_on_an_open_model_without_training(study):
    visitor = Visitor(State(model=study.model))
    upload(visitor, study.table.frame.head(7).write_csv().encode(), "few.csv")
    assert visitor.study.scored
    assert visitor.study.cells.tolist() == study.cells[:7].tolist()


def test_an_upload_that_does_not_fit_the_model_says_why_and_can_be_undone(study):
    visitor = Visitor(State(model=study.model))
    upload(visitor, b"a,b\n1,2\n3,4\n", "other.csv")
    assert study.preparation.features[0] in visitor.state.problem
    visitor.undo()
    assert (visitor.state.model, visitor.state.problem) == (study.model, None)


def test_a_shared_job_stops_only_when_the_last_visitor_stops_it():
    job = Job("Training", endless)
    visitors = Visitors(State(), job)
    ann, bob = visitors.get("ann", "1"), visitors.get("bob", "1")
    ann.stop()
    assert not job.finished.wait(0.05) and bob.job is job
    bob.stop()
    assert job.finished.wait(60)
    assert (job.result, job.problem) == (None, None)


def test_undo_takes_back_what_waits_then_a_rename_and_then_the_job(first, study):
    visitor = Visitor(first)
    visitor.commit_later("Training", endless)
    do(visitor, segments.rename, wait=False, key=study.lead, segment=0, value="x")
    do(visitor, partitions.set_k, wait=False, value="2")
    seen = []
    for _ in range(3):
        do(visitor, shell.undo, wait=False)
        seen.append((len(visitor.waiting), visitor.study is study, visitor.job is None))
    assert seen == [(0, False, False), (0, True, False), (0, True, True)]


def test_an_uploaded_model_takes_the_users_own_table_if_it_fits(study):
    visitor = upload(Visitor(State()), study.table.frame.head(70).write_csv().encode(), "few.csv")
    upload(visitor, study.model.to_bytes(), "iris.somlab")
    assert visitor.study.scored and visitor.study.cells.tolist() == study.cells[:70].tolist()
    assert upload(visitor, b"not a model", "bad.somlab").study.scored
    assert "bad.somlab" in visitor.notices[0]["message"]


def test_the_idlest_tab_makes_room_and_is_told_so(first, monkeypatch):
    monkeypatch.setattr(limits, "MOST_VISITORS", 3)
    visitors = Visitors(first)
    kept = visitors.get("ann", "busy")
    for tab in "abcde":
        visitors.get("bob", tab)
        assert visitors.get("ann", "busy", returning=True) is kept
    assert len(visitors) == 3
    assert "recent work" in visitors.get("bob", "a", returning=True).notices[0]["message"]


def test_old_undo_steps_and_then_idle_tabs_give_way_to_the_memory_limit(first, study, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", sum(first.sizes().values()) * 2.5)
    visitors = Visitors(first)

    def open_copy(browser):
        copy = state_of(somlab.analyze(somlab.datasets.path("iris"), k=3, shape=(4, 5)))
        visitors.get(browser, "1").begin("Opening a copy", lambda _: copy)
        finish(visitors.get(browser, "1"))
        return visitors.get(browser, "1")

    for _ in range(4):
        ann = open_copy("ann")
    assert len(ann.past) == 1
    for browser in ("bob", "cat", "dan"):
        assert open_copy(browser).study is not study
    assert len(visitors) == 2


def test_reading_again_keeps_a_som_pak_map_and_its_names(study, tmp_path):
    study.model.save(tmp_path / "map.cod")
    visitor = upload(Visitor(State()), (tmp_path / "map.cod").read_bytes(), "map.cod")
    upload(visitor, study.table.frame.write_csv().encode(), "iris.csv")
    do(visitor, segments.rename, key=visitor.study.lead, segment=0, value="Small")
    do(do(visitor, reading.set_reading, name="encoding", value="cp1252"), reading.read_again)
    assert visitor.table.reading.encoding == "cp1252" and visitor.study.partition().names[0] == "Small"
    assert visitor.study.cells.tolist() == study.cells.tolist()


def test_a_selected_segment_is_outlined_with_the_empty_cells_inside_it():
    study = somlab.analyze(somlab.datasets.make_blobs(60)[0], k=3, shape=(9, 9), methods=["kmeans"])
    visitor = Visitor(state_of(study))
    outlines = [Group(segment=("kmeans", segment)).outline(visitor) for segment in range(3)]
    assert not study.hits.all() and sorted(cell for cells in outlines for cell in cells) == list(range(81))
