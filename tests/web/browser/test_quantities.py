"""Regression: typing numbers, and reading them back."""

from playwright.sync_api import expect

from tests.graphs import ring
from tests.web.browser.visitor import PHONE, labels_given

READ = {
    "99999.5": (99999.5, "99,999.5"),
    "129.95": (129.95, "129.95"),
    "-0,25": (-0.25, "-0.25"),
    "0": (0, "0"),
    "1 234 567": (1234567, "1,234,567"),
    "1.234,5": (1234.5, "1,234.5"),
    "1,234.5": (1234.5, "1,234.5"),
    "1.234": (1.234, "1.234"),
    "１２．５": (12.5, "12.5"),
    "2e-9": (2e-9, "2E-9"),
}


def test_numbers_are_read_and_shown_exactly_until_the_nodes_run_out(make_project, serve, visit):
    project = make_project(ring(len(READ) + 1), task="regression")
    ann, expected = visit(serve(project)), {}
    for typed, (value, shown) in READ.items():
        ann.read()
        ann.box.fill(typed)
        expected[ann.answer("Enter")] = value
        expect(ann.last.locator(".chip")).to_have_text(shown)
    ann.answer("s")
    expect(ann.page.get_by_text("No node is left for you")).to_be_visible()
    assert project.labels() == expected
    ann.go("Review")
    expect(ann.find(".history .chip bdi")).to_have_text([shown for _, shown in reversed(READ.values())])
    ann.go("Overview")
    expect(ann.find(".map g path")).to_have_count(len(READ) + 1)


def test_an_unclear_or_huge_number_is_refused_and_the_node_stays(make_project, serve, visit):
    project = make_project(task="regression")
    ann = visit(serve(project))
    node = ann.read()
    for typed in ["1 2", "1,234", "1.2.3", "12,34,5", "-", "abc", "1e200", "-1e999"]:
        ann.answer(*typed, "Enter")
        expect(ann.last).to_contain_text(f"“{typed}” is {'too large' if 'e' in typed else 'not clear'}")
        ann.type("Escape")
    assert ann.answer(*"2020", "Enter") == node
    ann.saved()
    assert project.labels() == {node: 2020}


def test_enter_saves_the_suggestion_as_it_is_shown(make_project, serve, visit):
    project = make_project(task="regression", labels={f"n{at}": 1000 * (at % 3) + at / 7 for at in range(30)})
    ann = visit(serve(project))
    shown = ann.find(".remark .chip").inner_text()
    node = ann.answer("Enter", "Enter")
    ann.saved()
    assert labels_given(project) == {node: float(shown.replace(",", ""))}


def test_a_phone_has_a_number_pad_a_sign_and_a_save_button(make_project, serve, visit):
    project = make_project(task="regression")
    ann = visit(serve(project), device=PHONE)
    node = ann.read()
    expect(ann.box).to_have_attribute("inputmode", "decimal")
    ann.box.tap()
    ann.page.keyboard.insert_text("12,5")
    ann.button("Change the sign").tap()
    ann.double(ann.button("Save"), "tap")
    ann.saved()
    assert project.labels() == {node: -12.5} and ann.fits()
    expect(ann.box).to_be_focused()  # so the pad stays up
