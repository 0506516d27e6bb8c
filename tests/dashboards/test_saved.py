import os
import shutil
import stat
import zipfile
from pathlib import Path

import pytest

from somlab.dashboards import opening, saved, shell, steps
from somlab.dashboards.pages import draft, segments
from somlab.dashboards.sources import Source
from somlab.dashboards.states import State
from somlab.dashboards.visitor import Visitor
from tests.dashboards.driving import Tab, do, finish

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(FIXTURES / "version1.csv", tmp_path / "march.csv"))


def opened(content, name="march.csv", **options):
    visitor = Visitor(State())
    visitor.begin(
        "Opening", lambda progress: steps.open_source(State(Source(name, content), options=options), progress)
    )
    return finish(visitor)


def renamed(visitor, name):
    return do(visitor, segments.rename, key=visitor.study.lead, segment=0, value=name)


def first_name(visitor):
    return visitor.study.partition().names[0]


def test_work_of_version_1_is_resumed(path):
    saved.folder().mkdir(parents=True)
    shutil.copy(FIXTURES / "version1.work", saved.folder())
    visitor = opened(path)
    partition = visitor.study.partition()
    assert (partition.names[0], partition.segment_notes[0], visitor.study.scored) == ("Regulars", "Call in May", False)
    assert partition.labels.tolist() == [int(label) for label in (FIXTURES / "version1.labels").read_text().split()]
    assert draft.options(visitor)["weights"] == {"age": 2}


def test_saved_work_is_private_and_holds_no_row(path):
    visitor = opened(path)
    assert saved.recent() == []
    renamed(visitor, "Regulars")
    [file] = saved.folder().iterdir()
    if os.name == "posix":
        assert [stat.S_IMODE(one.stat().st_mode) for one in (file, file.parent)] == [0o600, 0o700]
    with zipfile.ZipFile(file) as outer, zipfile.ZipFile(outer.open("model.somlab")) as inner:
        content = outer.read("work.json") + b"".join(map(inner.read, inner.namelist()))
    assert b"Regulars" in content
    assert not [id for id in visitor.table.frame["customer_id"] if f'"{id}"'.encode() in content]


def test_the_same_content_is_resumed_under_any_name_but_not_with_other_options(path):
    renamed(opened(path), "Regulars")
    assert first_name(opened(path.read_bytes(), "copy.csv")) == "Regulars"
    other = opened(path, k=2)
    assert other.study.k == 2 and other.state.remark is None


def test_undo_is_saved_too(path):
    do(renamed(opened(path), "Regulars"), shell.undo)
    assert first_name(opened(path)) != "Regulars"


def test_work_on_an_upload_waits_for_its_file(path):
    renamed(opened(path.read_bytes()), "Regulars")
    visitor = do(Visitor(State()), opening.open_work, id=saved.recent()[0].id)
    assert visitor.state.study is None and "march.csv again" in visitor.state.remark
    do(visitor, opening.open_upload, value=Source("march.csv", path.read_bytes()))
    assert first_name(visitor) == "Regulars" and not visitor.study.scored


def test_a_file_that_has_changed_is_placed_on_the_saved_map(path):
    renamed(opened(path), "Regulars")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:31]))
    visitor = do(Visitor(State()), opening.open_work, id=saved.recent()[0].id)
    assert (first_name(visitor), visitor.study.scored, visitor.study.n_rows) == ("Regulars", True, 30)


def test_damaged_work_is_left_alone_and_does_not_stop_the_file_from_opening(path):
    renamed(opened(path), "Regulars")
    [file] = saved.folder().iterdir()
    with zipfile.ZipFile(file) as archive:
        record = archive.read("work.json")
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("work.json", record)
    (saved.folder() / "torn.work").write_bytes(b"PK")
    visitor = opened(path)
    assert "could not be resumed" in visitor.state.remark and visitor.study.n_rows
    assert len(list(saved.folder().iterdir())) == 2


def test_a_folder_that_cannot_be_written_is_told_and_loses_no_edit(path, monkeypatch):
    monkeypatch.setenv("SOMLAB_DATA_DIR", str(path))
    visitor = renamed(opened(path), "Regulars")
    assert first_name(visitor) == "Regulars" and str(path) in visitor.saver.problem


def test_work_is_tied_to_the_file_as_it_was_opened(path):
    march, visitor = path.read_bytes(), opened(path)
    header, *lines = march.splitlines(keepends=True)
    path.write_bytes(b"".join([header, *lines[::-1]]))
    renamed(visitor, "Regulars")
    assert opened(path).state.remark is None
    assert first_name(opened(march)) == "Regulars"


def test_work_is_saved_though_its_file_has_gone(path):
    visitor = opened(path)
    path.unlink()
    assert renamed(visitor, "Regulars").saver.problem is None and len(saved.recent()) == 1


def test_the_menu_tells_of_the_older_work_that_it_leaves_out():
    saved.folder().mkdir(parents=True)
    for number in range(43):
        shutil.copy(FIXTURES / "version1.work", saved.folder() / f"{number}.work")
    menu = str(Tab(State()).parts)
    assert menu.count("opening.delete_work") == 40 and "And 3 older" in menu
