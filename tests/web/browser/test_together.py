"""Two people, or two tabs, at one project."""

import re

from playwright.sync_api import expect

from tests.web.browser.visitor import PAUSE, given


def test_two_people_beside_the_command_line_get_different_nodes(make_project, serve, visit):
    project = make_project()
    address = serve(project, audit_share=0.2)
    people = {name: visit(address, name) for name in ("ann", "bob")}
    batch = project.ask(5, who="cy")
    answered = [(person.answer("1"), name) for _ in range(7) for name, person in people.items()]
    for person in people.values():
        person.saved()
    nodes = {node for node, _ in answered}
    assert len(nodes) == 14 and nodes & set(batch) <= project.drawn()
    assert given(project).keys() == set(answered)


def test_an_opened_node_gives_a_conflict_unless_the_person_overrules(make_project, serve, visit):
    project = make_project()
    address = serve(project)
    ann, bob = visit(address), visit(address, "bob")
    node = ann.read()
    bob.go("Overview")
    bob.find("#map path", has_text=re.compile(f"of {node}$")).dispatch_event("click")
    assert bob.read() == node
    ann.answer("1")
    ann.saved()
    bob.page.keyboard.press("2")
    expect(bob.receipt).to_contain_text("Both stand, as a conflict")
    assert given(project) == {(node, "ann"): "shop", (node, "bob"): "bot"}

    bob.open(node)
    bob.page.get_by_label("Overrule ann").check()
    bob.answer("3")
    bob.saved()
    assert given(project) == {(node, "bob"): "news"}
    expect(bob.receipt).to_contain_text(f"{node} is news for everyone")
    bob.type("u")
    bob.wait(PAUSE)
    expect(bob.receipt).to_contain_text("Took back")
    assert list(project.conflicts()) == [node]


def test_a_stale_row_is_refused_and_shows_what_changed(make_project, serve, visit):
    project = make_project()
    project.tell({"n1": "shop", "n2": "shop"}, who="cy")
    project.tell({"n1": "bot", "n2": "bot"}, who="di")
    address = serve(project)
    ann, bob = visit(address), visit(address, "bob")
    ann.go("Review")
    bob.go("Review")
    ann.button("Keep shop", ann.row("conflicts", "n1")).click()
    ann.saved()
    bob.button("Keep bot", bob.row("conflicts", "n1")).click()
    expect(bob.refusal).to_contain_text("Meanwhile ann set 'n1' to 'shop'")
    expect(bob.find("#saving")).to_have_text("✕ Not saved")
    expect(bob.row("conflicts", "n1").locator(".facts")).to_have_text("shopann")
    assert project.labels()["n1"] == "shop"
    bob.button("Close").click()
    bob.saved()

    ann.button("Keep bot", ann.row("conflicts", "n2")).click()
    bob.until(bob.row("conflicts", "n2").get_by_text("Settled meanwhile"))
    expect(bob.find(".conflicts")).to_contain_text("Nobody disagrees.")


def test_a_refusal_leaves_the_card_in_view_and_stays_on_the_screen(make_project, serve, visit):
    project = make_project()
    ann = visit(serve(project))
    first, held = ann.read(), []
    project.tell({first: "news"}, who="ann")  # as from her other browser
    ann.page.route("**/api/answer", lambda route: held.append(route), times=1)
    ann.answer("1")
    second = ann.answer(*"bo")
    held[0].continue_()
    expect(ann.refusal).to_contain_text(f"Meanwhile ann answered '{first}' with 'news'")
    assert ann.answer("Enter") == second
    ann.until(ann.find("#count", has_text="2 answered"))
    assert project.labels() == {first: "news", second: "bot"}
    expect(ann.refusal).to_be_visible()


def test_a_tab_that_wakes_does_not_undo_what_the_other_did(make_project, serve, visit):
    project = make_project()
    address = serve(project)
    asleep = visit(address)
    held = []
    asleep.page.route("**/api/answer", lambda route: held.append(route), times=1)
    node = asleep.answer("1")
    awake = visit(address, beside=asleep)
    awake.open(node)
    expect(awake.find(".reasons")).to_contain_text("shopann")
    awake.answer("2")
    awake.saved()
    held[0].continue_()
    asleep.saved()
    assert project.labels() == {node: "bot"}
