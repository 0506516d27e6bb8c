"""A short walk through each page in the system's own Firefox, driven by Mozilla's Marionette."""

import shutil
import socket

import pytest

from somlab.dashboards.launch import launch

marionette_driver = pytest.importorskip("marionette_driver", reason="marionette-driver is not installed")
PATIENCE = 120  # seconds


class Firefox:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def wait_for(self, selector, text=""):
        script = "return [...document.querySelectorAll(arguments[0])].some((e) => e.textContent.includes(arguments[1]))"
        wait = marionette_driver.Wait(self.driver, PATIENCE)
        wait.until(lambda driver: driver.execute_script(script, [selector, text]), message=f"no {text!r} in {selector}")

    def go(self, title, selector):
        self.driver.find_element("link text", title).click()
        self.wait_for(selector)


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("no Firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = {"gecko_log": str(tmp_path / "firefox.log"), "workspace": str(tmp_path), "startup_timeout": PATIENCE}
    driver = marionette_driver.marionette.Marionette(port=port, bin=program, headless=True, **options)
    try:
        driver.start_session({"strictFileInteractability": False})
        driver.set_window_rect(width=1366, height=1000)
        yield Firefox(driver)
    finally:
        driver.cleanup()


def test_each_page_works_in_firefox(firefox, study, april, tmp_path):
    april.write_csv(later := tmp_path / "april.csv")
    with launch(study, port=0)[0] as server:
        firefox.driver.navigate(server.url)
        firefox.wait_for("#map-planes .cells-overlay")
        firefox.find("#map-outcome").click()
        firefox.wait_for("#map-profile", "1 cell, against")

        firefox.go("Segments", ".segment-name")
        firefox.find(".segment-name").send_keys(" and loyal")
        firefox.go("Outcome", "#outcome-plane .cells-overlay")
        firefox.go("How many?", "#many-curves .main-svg")
        firefox.go("Compare", "#compare-flow .sankey-link")

        firefox.go("Change", "[data-drop]")
        firefox.driver.execute_script("document.getElementById('upload').onclick = () => false")  # no dialog
        firefox.find("[data-drop]").click()
        firefox.find("#upload").send_keys(str(later))
        firefox.wait_for("#change-moves", " and loyal")

        firefox.go("Data", ".data-columns")
        firefox.find("[aria-label='Role of age'] [value=ignored]").click()
        firefox.wait_for("#data-status", "not yet on the map: age")
