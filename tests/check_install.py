"""Check that an installed somlab runs from another folder, with its assets and samples.

Usage: python tests/check_install.py ENVIRONMENT
"""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

environment = Path(sys.argv[1]).resolve()
somlab = environment / "bin" / "somlab"


@contextmanager
def serving(command, folder):
    arguments = [somlab, command, "--no-browser", "--port", "0"]
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(word for line in process.stdout for word in line.split() if word.startswith("http"))
        finally:
            process.terminate()


def main():
    (packages,) = environment.glob("lib/python*/site-packages")
    assert not (packages / "datasets").exists() and not (packages / "dashboards").exists()
    # From the clone, Python finds the package there before the installed one.
    in_clone = "import somlab; somlab.analyze(somlab.datasets.load('iris'), k=3); somlab.explore"
    subprocess.run([environment / "bin" / "python", "-c", in_clone], cwd=Path(__file__).parents[1], check=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        faults = []
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        with serving("explore", folder) as link:
            page.goto(link)
            page.wait_for_selector("#map-planes .cells-overlay")
            page.goto("about:blank")
        with serving("learn", folder) as link:
            page.goto(link)
            page.get_by_text("k-means by hand").first.wait_for()
            page.goto("about:blank")
        assert not faults, faults
        iris = packages / "somlab/datasets/tables/iris.csv"
        subprocess.run([somlab, "segment", iris, "--out", "out"], cwd=folder, check=True)
        assert "How far to trust it" in (Path(folder) / "out/report.html").read_text(encoding="utf-8")
    print("The installed package works.")


if __name__ == "__main__":
    main()
