"""The package as a whole: its public names, what they import, and where it can run."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import somlab


def run(code, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, timeout=120
    )
    assert not done.returncode, done.stderr
    return done.stdout.strip()


def test_editors_see_the_names_that_programs_get():
    tree = ast.parse(Path(somlab.__file__).read_text(encoding="utf-8"))
    (block,) = [node for node in tree.body if getattr(getattr(node, "test", None), "id", "") == "TYPE_CHECKING"]
    typed = {alias.asname or alias.name for line in block.body for alias in line.names}
    assert typed == set(somlab.__all__) == set(dir(somlab))
    assert all(getattr(somlab, name) for name in typed)
    with pytest.raises(AttributeError, match="anaylze"):
        _ = somlab.anaylze


def test_scoring_needs_no_scikit_learn(customers, tmp_path):
    somlab.analyze(customers, k=3, methods=["som", "kmeans", "classes"], outcome="churn").model.save(
        tmp_path / "model.somlab"
    )
    customers.write_csv(tmp_path / "april.csv")
    code = """
import os, sys, somlab
os.chdir(sys.argv[1])
scored = somlab.score(somlab.load_model("model.somlab"), "april.csv")
scored.write_assignments("out.csv"), scored.notes, scored.sizes()
print([name for name in ("sklearn", "scipy.stats", "plotly") if name in sys.modules])
"""
    assert run(code, tmp_path) == "[]"


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_a_forked_worker_is_told_to_use_spawn():
    code = """
import multiprocessing, polars, somlab
frame = somlab.read_table(somlab.datasets.path("iris")).frame
with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        pool.apply_async(somlab.analyze, [somlab.datasets.path("iris")]).get(60)
    except somlab.InputError as error:
        print(error)
"""
    assert '"spawn"' in run(code)
