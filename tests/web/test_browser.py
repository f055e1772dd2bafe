"""The page in real Chromium, against a real server process."""

import os
import re
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.graphs import ring
from tests.web.serving import Server
from whichnode.examples.digits import load_digits
from whichnode.project import trust

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("WHICHNODE_REQUIRE_BROWSER") == "1" else pytest.skip)(
            "no Chromium on PATH"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def closing():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def serve(closing):
    return lambda project, share=0: closing(Server("serve", project.folder, "--audit-share", share))


@pytest.fixture
def visit(browser, closing):
    faults = []

    def visit(server, name="ann", **options):
        page = closing(browser.new_context(**options)).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda sent: f"127.0.0.1:{server.port}/" in sent.url or faults.append(sent.url))
        page.goto(server.address)
        page.get_by_label("Your name", exact=True).fill(name)
        page.keyboard.press("Enter")
        return page

    yield visit
    assert faults == []


def shown(page):
    return page.locator("article.node").get_attribute("data-node")


def press(page, *keys):
    """Press keys at the node in view, and return its id."""
    node = shown(page)
    for key in keys:
        page.keyboard.press(key)
    return node


def saved(page):
    expect(page.locator("#saving")).to_have_text("✓ Saved")


def test_label_skip_undo_and_add_a_class_by_keyboard(make_project, serve, visit):
    project = make_project()
    page = visit(serve(project))
    expect(page.locator(".lead")).to_have_text(f"Title of {shown(page)}")
    first, second, skipped = press(page, "1"), press(page, "2"), press(page, "s")
    saved(page)
    assert (project.labels(), project.skipped()) == ({first: "shop", second: "bot"}, [skipped])

    press(page, "u", "u")
    saved(page)
    assert (project.labels(), project.skipped()) == ({first: "shop"}, [])
    assert [press(page, "/", *"Suq 1", "Enter"), press(page, "4")] == [second, skipped]
    saved(page)
    assert project.labels() == {first: "shop", second: "Suq 1", skipped: "Suq 1"}
    assert {answer.who for answer in project.answers()} == {"ann"}

    page.keyboard.down("3")
    for _ in range(5):
        page.keyboard.down("3")  # held, so it repeats
    saved(page)
    assert len(project.labels()) == 4


def test_answers_outlive_a_killed_server_and_a_closed_page(make_project, serve, visit):
    project = make_project()
    server = serve(project)
    page = visit(server)
    given = {press(page, "1"): "shop"}
    saved(page)
    server.kill()
    given[press(page, "2")] = "bot"
    expect(page.get_by_role("alert")).to_contain_text("1 change is kept")
    expect(page.locator("#saving")).to_have_text("✕ Not saved")
    server.start()
    saved(page)
    expect(page.get_by_role("alert")).to_be_hidden()
    assert project.labels() == given

    server.kill()
    given[press(page, "3")] = "news"
    expect(page.get_by_role("alert")).to_be_visible()
    context = page.context
    page.close()
    page = context.new_page()
    page.goto(server.start().address)
    saved(page)
    assert project.labels() == given


def test_two_people_beside_the_command_line_and_their_conflict(make_project, serve, visit):
    project = make_project()
    server = serve(project, share=0.2)
    pages = {name: visit(server, name) for name in ("ann", "bob")}
    batch = project.ask(5, who="cy")
    given = [(press(page, "1"), name) for _ in range(8) for name, page in pages.items()]
    for page in pages.values():
        saved(page)
    assert len({node for node, _ in given}) == 16 and not dict(given).keys() & set(batch) - trust.drawn(
        project
    )
    assert {(answer.node, answer.who) for answer in project.answers()} == set(given)

    node, page = given[0][0], pages["bob"]
    project.tell({node: "news"}, who="cy")
    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Keep news").click()
    expect(page.get_by_text("Nobody disagrees.")).to_be_visible()
    assert project.labels()[node] == "news"


def test_an_audit_node_shows_no_suggestion_and_feeds_the_overview(make_project, serve, visit):
    project = make_project(known=12)
    page = visit(serve(project))
    expect(page.locator(".choice.suggested")).to_have_count(1)
    suggested = page.locator(".choice.suggested").get_attribute("data-label")
    node = press(page, "Enter")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".estimate")).to_contain_text("No audit yet")
    assert project.labels()[node] == suggested

    page.get_by_role("button", name="Audit 20 nodes now").click()
    expect(page.locator("#label")).to_be_visible()
    audited = 0
    while audited < 6:
        node = shown(page)
        if node in trust.drawn(project):
            audited += 1
            expect(page.locator("#label")).not_to_contain_text("Suggestion")
            expect(page.locator(".choice.suggested")).to_have_count(0)
            assert press(page, "Enter") == shown(page)
        press(page, str(int(node[1:]) % 3 + 1))
    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".estimate")).to_contain_text("from 6 audit answers")
    expect(page.locator(".map g path")).to_have_count(120)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download predictions").click()
    assert len(download.value.path().read_text().splitlines()) == 121


def test_a_suspect_answer_and_an_old_one_can_be_changed(make_project, serve, visit):
    project = make_project(known=45)
    project.correct({"n3": "news"}, who="owner")
    page = visit(serve(project))
    page.get_by_role("link", name="Review").click()
    page.locator(".suspects [data-node=n3]").get_by_role("button", name="Make it shop").click()
    expect(page.locator(".suspects [data-node=n3]")).to_have_count(0)
    page.locator(".history [data-node=n44]").get_by_role("link", name="Open").click()
    expect(page.locator("article.node")).to_have_attribute("data-node", "n44")
    press(page, "2")
    expect(page.locator(".history li").first).to_contain_text(re.compile("n44.*bot.*ann"))
    assert (project.labels()["n3"], project.labels()["n44"]) == ("shop", "bot")


def test_forty_classes_are_searched_and_markup_stays_text_on_a_narrow_screen(make_project, serve, visit):
    markup = "<img src=x onerror=alert(1)><b>bold</b>"
    graph = ring(12, ids=[f"<i>{number}/#%" for number in range(12)], columns={markup: [markup * 9] * 12})
    project = make_project(graph, classes=[markup, "Café society", *(f"class {n}" for n in range(38))])
    page = visit(serve(project), markup, viewport={"width": 360, "height": 700})
    given = {press(page, *"cafe", "Enter"): "Café society"}
    given[press(page, *"s 3", "ArrowDown", "Enter")] = "class 30"
    given[press(page, *"bold", "Enter")] = markup
    saved(page)
    assert project.labels() == given
    for view, part in [("Label", ".lead"), ("Overview", ".map"), ("Review", ".history")]:
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator(part)).to_contain_text("<img src=x")
        assert page.locator("main img, main b, #person *").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".history").get_by_role("link", name="Open").first.click()
    expect(page.locator("h1")).to_have_text(list(given)[-1])


def test_quantities_are_typed_until_the_nodes_run_out(make_project, serve, visit):
    project = make_project(ring(4), task="regression")
    page = visit(serve(project))
    unclear = press(page, *"1,234", "Enter")
    expect(page.locator("#last")).to_contain_text("not clear as a number")
    given = {
        press(page, *".5", "Enter"): 1234.5,
        press(page, *"-0,25", "Enter"): -0.25,
        press(page, "0", "Enter"): 0,
    }
    press(page, "ArrowRight")
    expect(page.get_by_text("No node is left for you")).to_be_visible()
    assert project.labels() == given and given[unclear] == 1234.5
    page.get_by_role("link", name="See the overview").click()
    expect(page.locator(".map g path")).to_have_count(4)


def test_the_demo_shows_digits_as_pictures_and_each_digit_is_its_own_key(
    closing, visit, monkeypatch, tmp_path
):
    monkeypatch.setenv("BROWSER", "true")  # a program that opens nothing
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    page = visit(closing(Server("demo", "--serve")))
    canvas = page.locator(".contents canvas")
    ink = canvas.evaluate(
        "c => [...c.getContext('2d').getImageData(0, 0, 8, 8).data].filter((_, at) => at % 4 == 3)"
    )
    digits = load_digits()
    image = digits.images[digits.graph.ids.find(shown(page))].ravel()
    assert ink == pytest.approx(255 * image / image.max(), abs=1)
    press(page, "0")
    expect(page.locator("#last")).to_contain_text("is 0")
