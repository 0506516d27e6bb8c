import threading
from http.client import HTTPConnection

import numpy as np
import polars as pl
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

import somlab
from somlab.dashboards.app import create_app
from somlab.dashboards.jobs import Job
from somlab.dashboards.launch import launch
from somlab.dashboards.server import Server
from somlab.dashboards.sources import Source
from somlab.dashboards.states import State
from somlab.progress import Progress, Stages
from tests.browser.driving import box_of, cell_point, expect, go, map_drawn, names, saved, settled

ODD_NAMES = ["<b>x</b>", "%{y}", "=1+1"]


def odd_file():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(rng.normal(size=(60, 3)).round(2), schema=ODD_NAMES)
    frame = frame.with_columns(kind=pl.Series(["<img src=x>", "$a$"] * 30))
    return {"name": "<i>odd.csv", "mimeType": "text/csv", "buffer": frame.write_csv().encode()}


def test_a_dropped_file_opens(visit, tmp_path):
    path = tmp_path / "dropped.csv"
    path.write_bytes(odd_file()["buffer"])
    page = map_drawn(visit())
    browser, data = page.context.new_cdp_session(page), {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 400, "y": 400, "data": data})
    expect(page.locator("#shell-table-name")).to_contain_text("60 rows")
    expect(page.locator("#drop")).to_be_hidden()


def test_uploads_stay_text_and_stay_with_their_tab(visit, server, new_page):
    page = map_drawn(visit())
    assert "token" not in page.url
    for _ in range(2):  # the same file loads again
        page.set_input_files("#upload", odd_file())
        settled(page)
    expect(page.locator("#shell-table-name")).to_contain_text("<i>odd.csv")
    for name in ODD_NAMES:
        expect(page.locator("#map-planes").get_by_text(name, exact=True)).to_be_visible()
    page.mouse.click(*cell_point(map_drawn(page), 0))
    expect(page.locator("#map-rows")).to_contain_text("<b>x</b>")
    expect(page.locator("#map-profile")).to_contain_text("kind: <img src=x>")

    page.evaluate("document.getElementById('upload').dataset.mostBytes = 10")
    page.set_input_files("#upload", odd_file())
    expect(page.locator("#notice")).to_contain_text("500 MB")

    stranger = new_page()
    stranger.goto(server.url)
    expect(stranger.locator("#shell-table-name")).to_contain_text("2,469 rows")

    with page.expect_popup() as opened:  # a copy of the tab, with its storage
        page.evaluate("void window.open('/')")
    twin = opened.value
    expect(twin.locator("#shell-table-name")).to_contain_text("odd.csv")
    twin.click("#shell-table > summary")
    twin.get_by_role("button", name="Iris").click()
    expect(twin.locator("#shell-table-name")).to_contain_text("150 rows")

    page.locator("#shell-nav a").last.click()
    page.wait_for_selector("#page:not([data-path=''])")
    page.go_back()
    expect(page.locator("#map-profile")).to_contain_text("1 cell, against")
    expect(page.locator("#shell-table-name")).to_contain_text("odd.csv")


def test_training_shows_the_map_and_can_be_stopped_while_the_page_works(visit):
    table = somlab.read_table(somlab.datasets.path("iris"))
    rows = table.frame.select(pl.selectors.numeric()).to_numpy()
    maps = [somlab.SOM(shape=(5, 7), epochs=epochs).fit(rows) for epochs in (1, 9)]

    def endless(progress):
        step = Stages(progress).begin("Training the map")
        while True:
            step(Progress("", 1, 2, maps[0]))
            threading.Event().wait(0.02)

    job = Job("Opening iris", endless)
    with Server(create_app(State(Source.of(table), options={"k": 3}, table=table), job).server, port=0) as server:
        page = visit(on=server)
        picture = page.locator("#job-picture")
        expect(picture).to_be_visible()
        expect(page.locator("#job-progress")).to_have_attribute("value", "0.5")
        earlier = picture.get_attribute("src")
        maps.reverse()
        expect(picture).not_to_have_attribute("src", earlier)

        links = page.locator("#shell-nav a")
        for place in [*range(1, links.count()), 0]:
            links.nth(place).click()
            expect(links.nth(place)).to_have_class("here")
        page.click("#shell-theme-switch")
        page.click("#job-stop")
        assert job.finished.wait(60)
        page.get_by_role("button", name="Make the map").click()
        paper = map_drawn(page).evaluate("document.querySelector('.cells-figure')._fullLayout.paper_bgcolor")
        assert paper == somlab.plots.theme.DARK.paper
        expect(page.locator("#job")).to_be_hidden()
        expect(page.locator("#notice")).to_be_hidden()
        page.goto("about:blank")


def test_a_som_pak_map_opens_alone_with_its_labels_and_then_takes_a_table(visit, tmp_path):
    cells = "0 0 mouse\n0 1\n1 1 horse\n0 .5\n.5 .5\n1 0 whale\n"
    (tmp_path / "map.cod").write_text("2 hexa 3 2 bubble\n" + cells)
    (tmp_path / "rows.dat").write_text("2\n0 0 mouse\n1 1 horse\n1 0 whale\n0 .9 cow\n.9 .1 seal\n")
    with launch(None, somlab.load_model(tmp_path / "map.cod"), port=0)[0] as server:
        page = visit(on=server)
        expect(page.locator("#model-cells").get_by_text("horse")).to_be_visible()
        page.set_input_files("#upload", tmp_path / "rows.dat")
        label = page.locator("#map-maps").get_by_text("whale", exact=True)
        box = box_of(label)
        np.testing.assert_allclose(box["x"] + box["width"] / 2, cell_point(map_drawn(page), 5)[0], atol=2)
        page.goto("about:blank")


def test_the_dashboard_works_behind_a_notebooks_proxy_and_still_needs_its_token(page, sample_study, monkeypatch):
    strays = []

    @Request.application
    def proxy(request):
        """As jupyter-server-proxy does, it takes the prefix off. It also rewrites the host, as some others do."""
        prefix = f"/user/ann/proxy/{dashboard.port}"
        if not request.path.startswith(prefix):
            strays.append(request.path)
            return Response(status=404)
        connection = HTTPConnection("127.0.0.1", dashboard.port)
        headers = {name: value for name, value in request.headers if name != "Host"}
        connection.request(request.method, request.full_path.removeprefix(prefix), request.get_data(), headers)
        with connection.getresponse() as answer:
            return Response(
                answer.read(), answer.status, [h for h in answer.getheaders() if h[0] != "Transfer-Encoding"]
            )

    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/ann/")
    hub = make_server("127.0.0.1", 0, proxy, threaded=True)
    threading.Thread(target=hub.serve_forever, daemon=True).start()
    try:
        with somlab.explore(sample_study, port=0, block=False) as dashboard:
            link = f"http://127.0.0.1:{hub.port}{dashboard.url}"
            assert page.request.get(link.partition("?")[0]).status == 403
            page.goto(link)
            map_drawn(page)
            assert dashboard.token not in page.url
            go(page, "Segments")
            page.reload()
            names(page).first.fill("Regulars")
            assert b"Regulars" in saved(page, "CSV", "#segments-hand-over")
            assert page.url == link.partition("?")[0] + "segments" and not strays
            page.goto("about:blank")
    finally:
        hub.shutdown()
