"""The overview, with its audit, its download and its classes."""

from playwright.sync_api import expect

from tests.graphs import from_edges, ring
from tests.web.browser.visitor import READING


def test_audit_nodes_come_at_once_without_a_suggestion_and_feed_the_estimate(make_project, serve, visit):
    project = make_project(known=12)
    ann = visit(serve(project))
    suggested = ann.find(".choice.suggested").get_attribute("data-label")
    node = ann.answer("Enter")
    ann.go("Overview")
    expect(ann.find("#estimate")).to_contain_text("Not measured")
    assert project.labels()[node] == suggested

    ann.button("Audit 20 nodes now").click()
    expect(ann.find(".heading .badge")).to_contain_text("Audit · 19 more")
    expect(ann.last).to_have_text("20 audit nodes drawn at random")
    for _ in range(6):
        expect(ann.find("#card .chip, .suggested")).to_have_count(0)
        node = ann.answer("Enter")
        assert node == ann.answer(str(int(node[1:]) % 3 + 1)) and node in project.drawn()
    ann.go("Overview")
    expect(ann.find("#estimate")).to_contain_text("from 6 audit answers")
    expect(ann.find(".map g path")).to_have_count(120)


def test_hints_are_suggested_and_listed_but_not_on_audit_cards(make_project, serve, visit):
    project = make_project(classes=["a", "b", "c"])
    project.hint({node: "abc"[at % 3] for at, node in enumerate(project.graph.ids)}, "<i>rules")
    ann = visit(serve(project))
    expect(ann.find(".reasons")).to_contain_text("from hints alone")
    expect(ann.find(".choice.suggested")).to_have_count(1)
    ann.go("Overview")
    expect(ann.find(".hinted")).to_have_text("Hints from <i>rules: 120 nodes, not yet tested by any answer.")
    ann.button("Audit 20 nodes now").click()
    expect(ann.find(".heading .badge")).to_contain_text("Audit")
    expect(ann.find("#card .chip, .suggested")).to_have_count(0)


def test_a_model_that_finds_nothing_does_not_look_like_success(make_project, serve, visit):
    project = make_project(from_edges(200, []), classes=["ok", "fraud"])
    project.tell({node: "ok" if node else "fraud" for node in range(30)})
    project.tell({node: "ok" if at else "fraud" for at, node in enumerate(project.audit(25))})
    ann = visit(serve(project))
    ann.go("Overview")
    expect(ann.find(".baseline")).to_contain_text("by always answering ok")
    expect(ann.find("#estimate .badge")).to_be_visible()
    expect(ann.find("#advice")).not_to_contain_text("✓")


def test_the_overview_and_the_header_follow_the_project(make_project, serve, visit):
    project = make_project(known=6)
    ann = visit(serve(project))
    ann.go("Overview")
    expect(ann.find("#progress")).to_contain_text("Nothing waits for review.")
    project.tell({"n6": "ads", "n7": "blog", "n0": "bot"}, who="cy")
    ann.until(ann.find("#progress", has_text="8 of 120"))
    expect(ann.find("#progress")).to_contain_text("1 conflict")
    expect(ann.find("#count")).to_have_text("8 answered")
    colours = ann.find("#classes .swatch path").evaluate_all("all => all.map((path) => path.style.fill)")
    assert len(set(colours)) == 5

    project.update(ring(20, ids=[f"n{number}" for number in range(5, 25)]))
    ann.until(ann.find("#count", has_text="3 answered"))
    expect(ann.find(".map g path")).to_have_count(20)


def test_a_download_that_fails_says_so(make_project, serve, visit):
    ann = visit(serve(make_project(known=6)))
    ann.go("Overview")
    downloads = []
    ann.page.on("download", lambda download: downloads.append(download))
    ann.page.route(
        "**/predictions.csv", lambda route: route.fulfill(status=503, json={"detail": "Full."}), times=1
    )
    ann.button("Download predictions").click()
    expect(ann.refusal).to_contain_text("Not downloaded. Full.")
    with ann.page.expect_download() as download:
        ann.button("Download predictions").click()
    assert len(download.value.path().read_text().splitlines()) == 121 and len(downloads) == 1
    expect(ann.refusal).to_have_count(0)


def test_classes_are_renamed_and_merged_with_undo(make_project, serve, visit):
    project = make_project(known=6)
    ann, names = visit(serve(project)), ["store", "bot", "news"]
    ann.go("Overview")
    ann.button("Rename or merge shop").click()
    ann.type(*"store", "Enter")
    expect(ann.find("#classes .name")).to_have_text(names)

    ann.button("Rename or merge bot").click()
    ann.page.get_by_label("Move its answers into").select_option("news")
    ann.button("Merge", ann.find("#merging")).click()
    expect(ann.receipt).to_contain_text("“bot” is merged into “news”")
    expect(ann.find("#classes .name")).to_have_text(["store", "news"])
    assert project.class_counts() == {"store": 2, "news": 4}

    for before in (names, ["shop", "bot", "news"]):
        ann.wait(READING)
        ann.button("Undo", ann.receipt).click()
        expect(ann.find("#classes .name")).to_have_text(before)
    assert project.class_counts() == {"shop": 2, "bot": 2, "news": 2}


def test_a_class_that_someone_else_has_renamed_is_not_renamed_again(make_project, serve, visit):
    project = make_project(known=6)
    address = serve(project)
    ann, bob = visit(address), visit(address, "bob")
    for person in (ann, bob):
        person.go("Overview")
        person.button("Rename or merge shop").click()
    ann.type(*"store", "Enter")
    ann.saved()
    bob.type(*"stall", "Enter")
    expect(bob.refusal).to_contain_text("Meanwhile ann renamed 'shop' to 'store'")
    assert project.classes == ["store", "bot", "news"]
