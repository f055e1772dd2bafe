"""Answers on their way: a server that dies or hangs, an older page's leftovers, and a proxy in between."""

import json

from playwright.sync_api import expect

from tests.web.browser.programs import https_proxy
from tests.web.browser.visitor import DESKTOP
from tests.web.serving import Server


def test_answers_outlive_a_killed_server_and_a_closed_page(make_project, closing, visit):
    project = make_project()
    server = closing(Server("serve", project.folder))
    ann = visit(server.address)
    expected = {ann.answer("1"): "shop"}
    ann.saved()
    server.kill()
    expected[ann.answer("2")] = "bot"
    expect(ann.find("#trouble")).to_contain_text("1 change is kept")
    expect(ann.find("#saving")).to_have_text("✕ Not saved")
    ann.page.close()
    visit(server.start().address, beside=ann).saved()
    assert project.labels() == expected


def test_a_frozen_server_draws_a_banner_and_a_lost_reply_does_no_harm(make_project, serve, visit):
    project = make_project()
    ann, held = visit(serve(project)), []
    ann.read()
    ann.page.route("**/api/project", lambda route: held.append(route), times=1)
    ann.wait(7000)
    expect(ann.find("#trouble")).to_contain_text("The server is not answering.")
    held.pop().continue_()
    expect(ann.find("#trouble")).to_be_hidden()

    ann.page.route("**/api/answer", lambda route: held.append(route), times=1)
    node = ann.answer("1")
    ann.wait(5000)
    expect(ann.find("#trouble")).to_contain_text("1 change is kept")
    held[0].fetch()
    project.correct({node: "news"}, who="ann")
    held[0].abort()
    ann.until(ann.find("#saving.saved"))
    assert project.labels() == {node: "news"}


def test_what_a_page_of_the_first_release_left_is_sent(make_project, serve, visit):
    project = make_project()
    ann = visit(serve(project))
    left = [("answer", "n1", "bot"), ("answer", "n2", "news"), ("undo", "n2", "news"), ("answer", "n3", None)]
    for serial, (action, node, label) in enumerate(left):
        key = f"whichnode outbox {project.identity} 1700000000000 {serial:06} 0.5"
        item = {"action": action, "reply": {"who": "bob", "node": node, "label": label, "overrule": False}}
        ann.page.evaluate("([key, item]) => localStorage.setItem(key, item)", [key, json.dumps(item)])
    ann.page.reload()
    ann.read()
    ann.saved()
    assert (project.labels(), project.skipped()) == ({"n1": "bot"}, ["n3"])


def test_the_page_works_through_an_https_proxy(make_project, closing, visit, tmp_path):
    project = make_project(known=6)
    server = closing(Server("serve", project.folder, "--allow-host", "labels.test"))
    port = closing(https_proxy(tmp_path, server.port))
    ann = visit(
        f"https://labels.test:{port}/shop/?token={server.token}",
        device=DESKTOP | {"ignore_https_errors": True},
    )
    first = ann.answer("2")
    ann.go("Overview")
    with ann.page.expect_download() as download:
        ann.button("Download predictions").click()
    assert f"{first},bot," in download.value.path().read_text()

    ann.go("Label")
    server.kill()
    second = ann.answer("3")
    expect(ann.find("#trouble")).to_contain_text("(502). 1 change is kept")
    server.start()
    ann.until(ann.find("#saving.saved"))
    assert project.labels()[second] == "news"
