import pytest
from playwright.sync_api import expect

from tests.web.browser.visitor import PAUSE, PHONE, READING, given


def disputed(project, nodes):
    project.tell(dict.fromkeys(nodes, "shop"), who="cy")
    project.tell(dict.fromkeys(nodes, "bot"), who="di")
    return project


@pytest.mark.parametrize("how", ["click", "tap", "hold"])
def test_keep_acts_once_says_so_and_can_be_undone(make_project, serve, visit, how):
    project = disputed(make_project(), ["n1", "n2", "n3"])
    ann = visit(serve(project), **({"device": PHONE} if how == "tap" else {}))
    ann.go("Review")
    keep, below = ann.button("Keep bot", ann.row("conflicts", "n1")), ann.row("conflicts", "n2")
    place = below.bounding_box()
    if how == "hold":
        keep.focus()
        ann.hold("Enter")
    else:
        ann.double(keep, how)
    expect(ann.find(".conflicts .badge")).to_have_text("2")
    expect(ann.receipt).to_contain_text("n1 is bot for everyone")
    assert list(project.conflicts()) == ["n2", "n3"] and below.bounding_box() == place

    ann.type(*"music")
    ann.wait(PAUSE)
    expect(ann.receipt).not_to_contain_text("back")
    ann.button("Undo", ann.receipt).click()
    expect(keep).to_be_visible()
    assert len(project.conflicts()) == 3


def test_a_new_row_moves_nothing_under_the_pointer_and_moved_rows_wait(make_project, serve, visit):
    project = disputed(make_project(known=24), ["n50"])
    project.skip(["n60"], who="cy")
    ann = visit(serve(project))
    ann.go("Review")
    put_back, keep = ann.button("Put back"), ann.button("Keep bot", ann.row("conflicts", "n50"))
    put_back.hover()
    place = put_back.bounding_box()
    disputed(project, ["n51"])
    with ann.page.expect_response("**/api/project"):
        ann.wait(2000)
    expect(ann.row("conflicts", "n51")).to_have_count(1)
    assert put_back.bounding_box() == pytest.approx(place, abs=1)
    ann.wait(READING)
    keep.dispatch_event("click")
    put_back.dispatch_event("click")
    ann.saved()
    assert (len(project.conflicts()), project.skipped()) == (2, [])


def test_leaving_ones_own_answer_changes_nothing_and_keeps_the_scroll(make_project, serve, visit):
    project = make_project()
    project.tell({f"n{number}": "shop" for number in range(20)}, who="ann")
    ann, revision = visit(serve(project)), project.revision
    ann.go("Review")
    link = ann.row("history", "n0").get_by_role("link", name="Open")
    link.scroll_into_view_if_needed()
    scrolled = ann.page.evaluate("scrollY")
    for key in ("ArrowRight", "Escape", "s"):
        link.click()
        expect(ann.card).to_be_visible()  # the last look's card is still there, hidden
        expect(ann.card).to_have_attribute("data-node", "n0")
        ann.answer(key)
        expect(link).to_be_visible()
        assert ann.page.evaluate("scrollY") == scrolled > 0
    ann.saved()
    assert project.revision == revision

    link.click()
    expect(ann.card).to_be_visible()
    ann.answer("2")
    expect(ann.find(".history li").first).to_contain_text("n0botann")


def test_suspects_are_changed_or_confirmed_for_everyone_and_the_overview_agrees(make_project, serve, visit):
    project = make_project(known=45)
    project.correct({"n3": "news", "n4": "shop"}, who="owner")
    address = serve(project)
    ann, bob = visit(address), visit(address, "bob")
    ann.go("Review")
    bob.go("Overview")
    expect(bob.find("#progress")).to_contain_text(
        f"{ann.find('.suspects .badge').inner_text()} doubtful answers"
    )

    ann.button("It is right", ann.row("suspects", "n4")).click()
    ann.button("Make it shop", ann.row("suspects", "n3")).click()
    ann.saved()
    assert (given(project), project.confirmed()) == ({("n3", "ann"): "shop"}, {"n4"})
    bob.go("Review")
    expect(bob.row("suspects", "n3").or_(bob.row("suspects", "n4"))).to_have_count(0)


def test_a_node_that_is_put_back_comes_next(make_project, serve, visit):
    project = make_project()
    project.skip(["n7"], who="cy")
    ann = visit(serve(project))
    ann.read()
    ann.go("Review")
    with ann.page.expect_request_finished(lambda request: "/api/card" in request.url):
        ann.button("Put back").click()
    expect(ann.find(".skipped")).to_contain_text("Nothing is skipped.")
    ann.go("Label")
    assert ann.answer("2") == "n7"
    ann.saved()
    assert project.labels() == {"n7": "bot"}
