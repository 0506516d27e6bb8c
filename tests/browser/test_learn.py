"""Every lesson, walked in Chromium at a projector's size."""

import re

import numpy as np
import pytest

from somlab.dashboards.learn import create_app, teacher_link
from somlab.dashboards.learn.places import places
from somlab.dashboards.server import Server
from somlab.lessons import Calculate, Choose, lessons
from somlab.lessons.puzzle import GRID, make_puzzle

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect

PIXEL = """([index, x, y]) => {
  const plot = document.querySelectorAll("#stage .panel")[index].lastChild, box = plot.getBoundingClientRect();
  const { xaxis, yaxis } = plot._fullLayout;
  return [box.left + xaxis._offset + xaxis.d2p(x), box.top + yaxis._offset + yaxis.d2p(y)];
}"""
OVERFLOW = "() => Math.max(...[...document.querySelectorAll('html, .text')].map(e => e.scrollHeight - e.clientHeight))"


@pytest.fixture(scope="module")
def app():
    return create_app().server


@pytest.fixture(scope="module")
def course(app):
    with Server(app, port=0) as running:
        yield running


class Student:
    def __init__(self, page, course, path):
        self.page, self.caption, self.quiz = page, page.locator("#caption"), page.locator("#quiz")
        page.goto(f"{course.origin}{path}{'&' if '?' in path else '?'}token={course.token}")
        self.wait()

    def wait(self):
        self.page.wait_for_selector("body[data-busy=false]", state="attached")

    def press(self, text):
        self.page.locator(".playground").get_by_text(text, exact=True).click()

    def question(self, number):
        self.quiz.locator(".pip").nth(number - 1).click()
        expect(self.quiz.locator(".pip.here")).to_have_text(str(number))

    def answer(self, value):
        if isinstance(value, str):
            self.quiz.locator(".options").get_by_text(value, exact=True).click()
        else:
            self.page.fill("#typed", str(value))
            self.page.press("#typed", "Enter")

    def pixel(self, point, panel=0):
        self.wait()
        return self.page.evaluate(PIXEL, [panel, *map(float, point)])

    def drag(self, start, end):
        start, end = self.pixel(start), self.pixel(end)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()


@pytest.fixture
def student(new_page, course):
    return lambda path: Student(new_page(viewport={"width": 1280, "height": 720}), course, path)


def test_every_lesson_is_drawn_fits_the_screen_and_marks_an_answer(student):
    you = student("/")
    expect(you.page.locator(".contents h2")).to_have_text([lesson.title for lesson in lessons().values()])
    you.page.get_by_text("Distance and scale").click()
    for place in places().values():
        expect(you.page.locator("h1")).to_have_text(place.part.title)
        expect(you.caption).not_to_be_empty()
        seed = re.search(r"seed=(\d+)", you.page.url)
        scene = place.part.scene({"seed": seed and int(seed[1])})
        expect(you.page.locator("#stage .main-svg:first-child, #stage table")).to_have_count(
            len(scene.frames[0].panels)
        )
        if len(scene.frames) > 1:
            you.page.locator("#scrub").fill("1")
            expect(you.caption).to_have_text(scene.frames[1].caption.replace("**", ""))
        number, question = next(
            item for item in enumerate(scene.questions, 1) if isinstance(item[1], Choose | Calculate)
        )
        if number > 1:
            you.question(number)
        you.answer(next(filter(question.check, question.options)) if isinstance(question, Choose) else question.right)
        expect(you.quiz.locator(".feedback")).to_have_text(f"Right. {question.why}")
        assert you.page.evaluate(OVERFLOW) <= 1, place.path
        if place.neighbor(1):
            you.page.get_by_text("Next →").click()


def test_k_means_plays_without_requests_and_takes_new_points(student):
    you, requests = student("/k-means"), []
    you.page.on("request", lambda request: requests.append(request.url))
    you.press("Step →")
    expect(you.caption).to_contain_text("The SSE is 119.")
    you.page.keyboard.press("ArrowRight")
    expect(you.caption).to_contain_text("43.6")
    you.press("← Back")
    expect(you.caption).to_contain_text("119")
    you.press("Play")
    expect(you.caption).to_contain_text("finished. The SSE is 6.")
    assert not requests
    you.drag((22 / 3, 5), (6, 1))
    expect(you.page.locator("#stage tr").first).to_have_text("Row(1.7, 2.7)(6, 1)")
    expect(you.caption).to_contain_text("Start.")
    you.page.keyboard.press("PageDown")

    rows = you.page.locator("#stage tr")
    you.press("Eight points")
    expect(rows).to_have_count(9)
    expect(you.caption).to_contain_text("Start.")
    you.page.mouse.click(*you.pixel((7, 6)))
    expect(rows).to_have_count(10)
    you.wait()
    with you.page.expect_response(re.compile("_dash-update")):  # the new scene says what a click adds
        you.press("A centre")
    you.page.mouse.click(*you.pixel((8, 7)))
    expect(rows.first).to_contain_text("(8, 7)")
    you.drag((8, 7), (6, 5))
    expect(rows.first).to_contain_text("(6, 5)")
    you.page.mouse.dblclick(*you.pixel((7, 6)))
    expect(rows).to_have_count(9)
    you.page.reload()
    expect(rows.first).to_contain_text("(6, 5)")
    you.press("Reset")
    expect(rows).to_have_count(7)
    expect(you.page.get_by_label("A row")).to_be_checked()


def test_answers_follow_the_figure_and_a_finished_part_is_ticked(student):
    you = student("/distance")
    you.answer(7)
    expect(you.quiz).to_contain_text("Not quite. Answer: 11.")
    you.drag((5, 7), (2, 8))
    expect(you.caption).to_contain_text("The gaps are 0 and 5")
    expect(you.quiz.locator(".feedback")).to_have_count(0)
    you.answer(9)
    you.quiz.get_by_text("Next question").click()
    you.answer("It stays the same")
    expect(you.page.locator("nav [data-finished=true]")).to_have_text("How far apart?")

    you.page.locator("summary").click()
    you.page.get_by_text("5. Soft membership").click()
    you.page.get_by_role("slider").press("Home")
    expect(you.caption).to_contain_text("99%")
    you.page.go_back()
    expect(you.caption).to_contain_text("The gaps are 0 and 5")


def test_the_net_unfolds_in_three_dimensions(student):
    you = student("/how-a-map-learns/2")
    you.press("3-D saddle")
    expect(you.page.locator("#stage figcaption").first).to_have_text("Drag to turn")
    you.page.locator("#scrub").fill("24")
    expect(you.caption).to_contain_text("Epoch 24")
    assert you.page.evaluate("document.querySelector('#stage .plot').data[1].z.length") > 300


def test_practice_reveals_the_truth_and_prints(student):
    you, puzzle = student("/practice?seed=7"), make_puzzle(7)
    you.page.mouse.move(*you.pixel(GRID.positions[0]))
    expect(you.page.locator(".cells-value").last).to_have_text(puzzle.panels()[-1].values[0])
    you.page.mouse.click(*you.pixel(GRID.positions[0]))
    expect(you.page.locator("#notice")).to_have_text("Clicks are for question 4.")
    for question in puzzle.questions()[:3]:
        expect(you.quiz).to_contain_text(question.prompt)
        you.answer(question.right)
        you.quiz.get_by_text("Next question").click()
    expect(you.quiz).to_contain_text("Click the place")
    expect(you.caption).not_to_contain_text("The truth")
    you.page.mouse.click(*you.pixel(GRID.positions[puzzle.middles[0]], panel=2))
    expect(you.quiz).to_contain_text("Not quite.")
    expect(you.caption).to_contain_text(puzzle.truth)
    you.page.mouse.click(*you.pixel(GRID.positions[puzzle.middles[-1]]))
    expect(you.quiz).to_contain_text("Done.")

    expect(you.page.get_by_text("Answer key")).to_have_count(0)
    with you.page.expect_popup() as opened:
        you.press("Worksheet")
    expect(opened.value.locator("h1")).to_contain_text("number 7")
    assert len(re.findall(rb"/Type\s*/Page\b", opened.value.pdf(format="Letter"))) == 1

    you.page.fill("#seed", "8")
    you.page.press("#seed", "Enter")
    expect(you.page.locator("#stage figcaption")).to_have_text(["U-matrix", *make_puzzle(8).features])
    expect(you.caption).not_to_contain_text("The truth")
    assert you.page.url.endswith("/practice?seed=8")


def test_the_teachers_link_offers_keys_and_hides_its_secret(page, course, app):
    page.goto(teacher_link(app, f"{course.origin}/practice?seed=7&token={course.token}"))
    with page.expect_popup() as opened:
        page.get_by_text("Answer key").click()
    expect(opened.value.locator("ol")).to_contain_text("Answer:")
    assert "teacher" not in page.url


def test_a_presenters_keys_step_after_a_click_on_an_option(student):
    you = student("/bad-starts")
    you.press("k-means++")
    you.wait()
    for key, place in [("ArrowRight", 1), ("PageDown", 2), ("ArrowLeft", 1)]:
        you.page.keyboard.press(key)
        expect(you.page.locator("#place")).to_contain_text(f"{place} /")
    expect(you.page.get_by_label("k-means++")).to_be_checked()


def test_the_table_of_six_clusters_is_whole(student):
    you = student("/clustering")
    you.page.get_by_role("slider").press("End")
    expect(you.page.locator("#stage th").last).to_have_text("Cluster 6")
    hidden = "e => Math.max(e.scrollHeight - e.clientHeight, e.scrollWidth - e.clientWidth)"
    assert you.page.locator("#stage .table").evaluate(hidden) <= 1


def test_a_finger_drags_a_point_all_the_way_and_a_scroll_is_no_click(new_page, course):
    page = new_page(viewport={"width": 800, "height": 760}, has_touch=True, is_mobile=True)
    screen = page.context.new_cdp_session(page)

    def swipe(start, end):
        for step, (x, y) in enumerate(np.linspace(start, end, 9).tolist()):
            touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
            screen.send("Input.dispatchTouchEvent", touch)
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    you = Student(page, course, "/distance")
    swipe(you.pixel((5, 7)), you.pixel((8, 0)))
    expect(you.caption).to_contain_text("The gaps are 6 and 3")

    you = Student(page, course, "/practice?seed=7")
    you.question(4)
    page.evaluate("scrollTo(0, 0)")
    x, y = you.pixel(GRID.positions[170])
    swipe((x, y), (x, y - 120))
    page.wait_for_function("scrollY > 0")
    you.wait()
    expect(you.quiz).to_contain_text("Click the place")
    page.locator("#stage .plot").first.tap()
    expect(you.quiz).not_to_contain_text("Click the place")


def test_with_the_server_gone_the_page_stays_and_says_so(chromium, app):
    with chromium.new_context() as browser:  # not `new_page`, which takes a failed request for a fault
        with Server(app, port=0) as course:
            you = Student(browser.new_page(), course, "/k-means")
        for _ in range(2):
            you.page.evaluate("document.getElementById('notice').textContent = ''")
            you.page.get_by_text("Next →").click()
            expect(you.page.locator("#notice")).to_contain_text("The server did not answer")
            expect(you.page).to_have_url(re.compile("/k-means"))
        you.press("Step →")
        expect(you.caption).to_contain_text("The SSE is 119.")
