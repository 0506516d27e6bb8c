"""One Chromium and one server for all browser tests. A test fails on any console error or outside request."""

import shutil
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pytest

import somlab
from somlab.dashboards.launch import launch

PATIENCE_MS = 60_000  # generous, as the first test may compile the kernels


@pytest.fixture(scope="session")
def chromium():
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        pytest.skip("no Chromium or Chrome on PATH")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def sample_study():
    """The study that `server` shows to each new visitor."""
    return somlab.analyze(somlab.datasets.path("households"), k=5, **somlab.datasets.SAMPLES["households"].options)


@pytest.fixture(scope="session")
def server(sample_study):
    with launch(sample_study, port=0)[0] as running:
        yield running


@contextmanager
def _watched(browser, **options):
    context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
    context.set_default_timeout(PATIENCE_MS)
    faults = []

    def check_request(request):
        address = urlsplit(request.url)
        if address.scheme not in ("data", "blob", "file", "about") and address.hostname != "127.0.0.1":
            faults.append(f"outside request: {request.url}")

    context.on("request", check_request)
    context.on("console", lambda message: message.type == "error" and faults.append(f"console: {message.text}"))
    context.on("weberror", lambda error: faults.append(f"script: {error.error}"))
    try:
        yield context
    finally:
        seen = list(faults)
        context.close()
    assert not seen


@pytest.fixture
def new_page(chromium, caplog):
    """`new_page(**context_options)` gives a blank page in a browser of its own, so another visitor."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(_watched(chromium, **options)).new_page()
    assert not [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"]


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def visit(page, server):
    """`visit("/compare")` opens that page of the dashboard in `page`, waits until it is there, and returns `page`."""

    def go(path="/", on=server):
        page.goto(f"{on.origin}{path}?token={on.token}")
        page.wait_for_selector("#page", state="attached")
        return page

    return go
