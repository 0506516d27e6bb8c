"""Thirty students on one `somlab learn`, over loopback. Their settings are random, so few scenes are cached."""

import gzip
import http.client
import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import parse_qs, urlsplit

import numpy as np

from benchmarks.harness import parser, print_table
from somlab.dashboards.learn.places import places
from somlab.lessons import Choice, Points, Shuffle, Slider, Switch

STUDENTS = 30
MOST_ACTIONS = 60
SETTLING_SECONDS = 5  # between the teacher's first look and the class, while the server warms its cache


class Student:
    """Sends what a browser would, to a server on this computer."""

    def __init__(self, port: int, token: str) -> None:
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
        self.received = 0
        self.page = self.fetch(f"/?token={token}").decode()

    def fetch(self, path: str, body: Any = None) -> bytes:
        sent = None if body is None else json.dumps(body)
        self.connection.request("GET" if body is None else "POST", path, sent, self.headers)
        response = self.connection.getresponse()
        content = response.read()
        if response.status != 200:
            raise RuntimeError(f"{path} answered {response.status}")
        if cookie := response.getheader("Set-Cookie"):
            self.headers["Cookie"] = cookie.partition(";")[0]
        self.received += len(content)
        return gzip.decompress(content) if response.getheader("Content-Encoding") else content

    def download(self) -> None:
        for path in [*re.findall(r'(?:src|href)="(/[^"]+)"', self.page), "/_dash-layout", "/_dash-dependencies"]:
            self.fetch(path)

    def play(self, path: str, values: dict[str, Any], **work: Any) -> dict[str, Any]:
        """The server's reply to these settings: the scene, and the marks for any `answers`."""
        request = {
            "output": "..reply.data...quiz.children..",
            "outputs": [{"id": "reply", "property": "data"}, {"id": "quiz", "property": "children"}],
            "inputs": [{"id": "request", "property": "data", "value": {"path": path, "values": values, **work}}],
            "changedPropIds": ["request.data"],
        }
        return json.loads(self.fetch("/_dash-update-component", request))["response"]["reply"]["data"]


def random_settings(part: Any, rng: np.random.Generator) -> dict[str, Any]:
    """A value for each control, anywhere in its range."""

    def value(control: Any) -> Any:
        match control:
            case Slider():
                return rng.uniform(control.low, control.high)
            case Choice():
                return str(rng.choice(control.options))
            case Switch():
                return bool(rng.integers(2))
            case Shuffle():
                return int(rng.integers(1000))
            case Points(box=box):
                count = rng.integers(*control.limits, endpoint=True)
                return rng.uniform((box.left, box.bottom), (box.right, box.top), (count, 2)).tolist()

    return {name: value(control) for name, control in part.controls.items()}


def at_once(students: list[Student], job: Callable[[int, Student], Any]) -> list[Any]:
    with ThreadPoolExecutor(len(students)) as pool:
        return list(pool.map(job, range(len(students)), students))


def work(students: list[Student], paths: list[str], pause: float, seconds: float, seed: int) -> list[float]:
    """The wait for each action, while every student changes settings with a mean `pause` in between."""
    deadline = time.monotonic() + seconds

    def job(number: int, student: Student) -> list[float]:
        rng, waits = np.random.default_rng([seed, number]), []
        for _ in range(MOST_ACTIONS):
            time.sleep(rng.uniform(0, 2 * pause))
            if time.monotonic() > deadline:
                break
            path, start = str(rng.choice(paths)), time.perf_counter()
            student.play(path, random_settings(places()[path].part, rng))
            waits.append(time.perf_counter() - start)
        return waits

    return [wait for waits in at_once(students, job) for wait in waits]


def measure(port: int, token: str, pid: int) -> None:
    import psutil

    teacher = Student(port, token)
    teacher.download()
    for path in places():
        teacher.play(path, {})
    time.sleep(SETTLING_SECONDS)
    start = time.perf_counter()
    students = [Student(port, token) for _ in range(STUDENTS)]
    at_once(students, lambda _, student: student.download())
    arrival = (
        f"All {STUDENTS} load the app in {time.perf_counter() - start:.1f} s, {students[0].received / 1e6:.1f} MB each."
    )

    def row(title: str, paths: list[str], pause: float, seconds: float, target: str) -> list[object]:
        start = time.perf_counter()
        waits = 1000 * np.array(work(students, paths, pause, seconds, len(title)))
        rate = len(waits) / (time.perf_counter() - start)
        return [title, len(waits), rate, *(f"{wait:.0f}" for wait in np.quantile(waits, [0.5, 0.95, 1])), target]

    loads = [
        ("any lesson, a change every 2 s", list(places()), 2.0, 20.0, "95% under 500"),
        ("all drag in k-means, without a pause", ["/k-means"], 0.0, 8.0, "95% under 1000"),
        ("any lesson, without a pause", list(places()), 0.0, 8.0, "no failure"),
    ]
    header = ["load", "requests", "a second", "median ms", "95% ms", "slowest ms", "target"]
    print_table(f"{STUDENTS} students on one server", header, (row(*load) for load in loads))
    print(f"\n{arrival} No request failed. The server then holds {psutil.Process(pid).memory_info().rss / 1e6:.0f} MB.")


def main() -> None:
    parser(__doc__).parse_args()
    command = [sys.executable, "-m", "somlab", "learn", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = urlsplit(server.stdout.readline().split()[-1])
            measure(link.port, parse_qs(link.query)["token"][0], server.pid)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
