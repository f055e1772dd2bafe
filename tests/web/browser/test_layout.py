"""Long names, long text, many classes, markup and pictures, on a desk and on a phone."""

import pytest
from playwright.sync_api import expect

from tests.graphs import ring
from tests.web.browser.visitor import DESKTOP, PHONE
from tests.web.serving import Server
from whichnode.examples.digits import load_digits

devices = pytest.mark.parametrize("device", [DESKTOP, PHONE], ids=["desktop", "phone"])

UNCUT = "all => all.length > 0 && all.every((each) => each.scrollWidth <= each.parentNode.clientWidth)"


@devices
def test_long_names_that_start_alike_can_be_told_apart(make_project, serve, visit, device):
    start = "Home and garden > Outdoor furniture and accessories > "
    names = [f"{start}{end}" for end in ("Chairs > Folding", "Tables > Folding", "Tables > Fixed")]
    project = make_project(classes=names, known=60)
    project.tell({"n0": names[1]}, who="cy")
    project.tell({"n0": names[2]}, who="di")
    ann = visit(serve(project), device=device)
    for view, whole in [("Label", ".choice"), ("Review", ".conflicts .chip"), ("Overview", "#classes .name")]:
        ann.go(view)
        expect(ann.find(f"{whole} bdi")).to_have_text(names)
        assert ann.find(f"{whole} bdi").evaluate_all(UNCUT) and ann.fits()
    assert len(set(ann.find(".map text").all_text_contents())) == ann.find(".map text").count() > 1
    ann.go("Review")
    assert len(set(ann.find(".conflicts .moves button").all_inner_texts())) == 3


@devices
def test_sixty_classes_and_their_suggestion_are_in_sight(make_project, serve, visit, device):
    names = [f"topic {number}" for number in range(60)]
    project = make_project(classes=names)
    project.tell({f"n{at}": names[57 + at % 3] for at in range(30)}, who="owner")
    ann = visit(serve(project), device=device)
    suggestion = ann.find(".accept.suggested")
    expect(suggestion).to_be_in_viewport(ratio=1)
    node, suggested = ann.read(), suggestion.locator("bdi").inner_text()
    suggestion.click()
    if device is PHONE:
        ann.button("All 60").tap()
    for name in ("topic 0", "topic 35" if device is PHONE else "topic 59"):
        expect(ann.choice(name)).to_be_in_viewport(ratio=1)
    second = ann.read()
    ann.choice("topic 35").click()
    third = ann.answer(*"c 4", "ArrowDown", "Enter")
    ann.saved()
    labels = project.labels()
    assert [labels[each] for each in (node, second, third)] == [suggested, "topic 35", "topic 40"]


@devices
def test_long_text_leaves_the_title_and_suggestion_in_sight_and_keys_read_all_of_it(
    make_project, serve, visit, device
):
    columns = {"body": ["A line of the text. " * 1500 + "The end."] * 12, "title": ["A short title"] * 12}
    project = make_project(ring(12, columns=columns))
    project.tell({0: "shop", 6: "bot"})
    ann = visit(serve(project), device=device)
    text = ann.find(".contents")
    expect(ann.find(".lead")).to_have_text("A short title")
    assert text.bounding_box()["height"] > (450 if device is DESKTOP else 300)
    ann.type("ArrowDown", "PageDown", "Space")
    assert text.evaluate("text => text.scrollTop") > 500
    for part in (".lead", ".choice.suggested"):
        expect(ann.find(part)).to_be_in_viewport(ratio=1)
    expect(text).not_to_contain_text("The end.")
    ann.type("End")
    expect(text).to_contain_text("The end.")


def test_markup_stays_text_on_a_narrow_screen(make_project, serve, visit):
    markup = "<img src=x onerror=alert(1)><b>bold</b>"
    graph = ring(12, ids=[f"<i>{number}/#%" for number in range(12)], columns={markup: [markup * 3] * 12})
    project = make_project(graph, classes=[markup, "Café society", "constructor"])
    ann = visit(serve(project), markup, device={"viewport": {"width": 340, "height": 700}})
    expected = {ann.answer(*"cafe", "Enter"): "Café society", ann.answer(*"bold", "Enter"): markup}
    ann.saved()
    assert project.labels() == expected
    for view, part in [
        ("Label", ".lead"),
        ("Overview", ".map"),
        ("Search", "#results"),
        ("Review", ".history"),
    ]:
        ann.go(view)
        if view == "Search":
            ann.type(*"img")
        expect(ann.find(part)).to_contain_text("<img src=x")
        assert ann.find("main img, main b, #person *").count() == 0 and ann.fits()
    ann.find(".history").get_by_role("link", name="Open").first.click()
    expect(ann.find("h1")).to_have_text(list(expected)[-1])


def test_the_demo_shows_digits_as_pictures_and_each_is_its_own_key(closing, visit, monkeypatch, tmp_path):
    monkeypatch.setenv("BROWSER", "true")  # a program that opens nothing
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    ann = visit(closing(Server("demo", "--serve")).address)
    ink = ann.find(".contents canvas").evaluate(
        "c => [...c.getContext('2d').getImageData(0, 0, 8, 8).data].filter((_, at) => at % 4 == 3)"
    )
    digits = load_digits()
    image = digits.images[digits.graph.ids.find(ann.node)].ravel()
    assert ink == pytest.approx(255 * image / image.max(), abs=1)
    ann.answer("0")
    expect(ann.last).to_contain_text("is 0")
