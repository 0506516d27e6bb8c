from pathlib import Path

import pytest

from somlab.errors import InputError
from somlab.files import replacing, write_together


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_text() for path in folder.rglob("*")}


def write(folder):
    writers = {folder / name: lambda draft: draft.write_text("new") for name in ("a", "b", "below/c")}
    write_together(writers, {folder / "a": folder / "kept/a", folder / "stale": folder / "kept/stale"})


@pytest.fixture
def folder(tmp_path):
    for name in ("a", "b", "stale"):
        (tmp_path / name).write_text(f"old {name}")
    return tmp_path


def test_files_are_written_and_moved_together(folder):
    write(folder)
    new = {"a": "new", "b": "new", "below/c": "new", "kept/a": "old a", "kept/stale": "old stale"}
    assert contents(folder) == {str(Path(name)): text for name, text in new.items()} | {"below": False, "kept": False}


@pytest.mark.parametrize("locked", ["a", "b", "c", "stale"])
@pytest.mark.parametrize("has_links", [True, False])
def test_one_file_that_another_program_holds_undoes_all(folder, monkeypatch, locked, has_links):
    def unless_locked(action):
        def act(*paths, **options):
            if paths[-1].name == locked and paths[-1].parent.name != "kept":
                raise PermissionError(13, "Access is denied")
            return action(*paths, **options)

        return act

    def no_links(*paths):
        raise OSError(95, "Operation not supported")

    before = contents(folder)
    monkeypatch.setattr(Path, "replace", unless_locked(Path.replace))
    monkeypatch.setattr(Path, "unlink", unless_locked(Path.unlink))
    if not has_links:
        monkeypatch.setattr(Path, "hardlink_to", no_links)
    with pytest.raises(InputError, match=f"{locked} cannot be written: Access is denied"):
        write(folder)
    assert contents(folder) == before


def test_a_full_disk_is_recognised_in_polars_words(folder):
    def fail(draft):
        raise RuntimeError("parquet: File out of specification: underlying IO error: full (os error 28)")

    with pytest.raises(InputError, match="a cannot be written: No space left"):
        write_together({folder / "a": fail})


def test_a_failure_names_the_real_file_and_not_its_draft(folder):
    with pytest.raises(OSError) as failure, replacing(folder / "a") as draft:
        raise OSError(28, "No space left on device", str(draft))
    assert failure.value.filename == str(folder / "a")


@pytest.mark.parametrize("name", ["a", "b", "c"])
def test_ctrl_c_right_after_a_move_undoes_all(folder, monkeypatch, name):
    before, replace = contents(folder), Path.replace

    def interrupted(draft, path):
        replace(draft, path)
        if path.name == name and path.read_text() == "new":
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write(folder)
    assert contents(folder) == before


def test_a_file_in_place_of_a_folder_is_refused_under_the_real_name(folder):
    (folder / "below").write_text("a file")
    with pytest.raises(InputError, match=r"below.c cannot be written"):
        write(folder)
