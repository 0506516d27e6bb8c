"""The manual's Python runs, a page at a time, its commands parse, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer.main

from somlab.cli import build_app

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.glob("*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize("page", [one for one in PAGES if blocks(one, language)], ids=lambda page: page.name)


@pages_with("python")
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {"__name__": "docs"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), scope)


def test_the_commands_take_the_options_shown():
    commands = typer.main.get_command(build_app()).commands
    script = "".join(block for page in PAGES for block in blocks(page, "sh"))
    shown = [shlex.split(line, comments=True) for line in re.findall(r"^(?:uv run )?somlab (.+)", script, re.MULTILINE)]
    for name, *arguments in shown:
        commands[name].make_context(name, arguments)
    assert {name for name, *_ in shown} == set(commands)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", text_of(page))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_page_is_in_the_navigation():
    listed = set(re.findall(r"[\w/-]+\.md", text_of(ROOT / "mkdocs.yml")))
    assert listed == {page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")}


def test_every_picture_is_shown():
    shown = {name for page in PAGES for name in re.findall(r"pictures/([\w.-]+)\)", text_of(page))}
    assert shown == {picture.name for picture in (DOCS / "pictures").iterdir()}
