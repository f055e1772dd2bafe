"""Tags: keys tick, and Enter saves."""

import pytest
from playwright.sync_api import expect

from tests.web.browser.visitor import PHONE, labels_given


@pytest.fixture
def project(make_project):
    return make_project(task="multilabel", known=30)


def ticked(visitor):
    return visitor.find("[aria-pressed=true]").evaluate_all("all => all.map(each => each.dataset.label)")


def test_keys_tick_and_enter_saves_just_what_is_ticked(project, serve, visit):
    ann, expected = visit(serve(project)), {}
    ann.answer("1", "2", "3", "2")
    assert ticked(ann) == ["shop", "news"] and not labels_given(project)
    expected[ann.answer("Enter")] = ["news", "shop"]
    expect(ann.last).to_contain_text("is news, shop")
    expected[ann.answer("Enter")] = []
    expected[ann.answer(*"bo", "Enter", *"3d art", "Enter", "Enter")] = ["3d art", "bot"]
    ann.saved()
    expected[ann.answer(*"Shop; war", "Enter", "Enter")] = ["shop", "war"]
    ann.saved()
    assert labels_given(project) == expected


def test_nothing_is_ticked_or_saved_on_a_node_that_was_not_seen(project, serve, visit):
    ann = visit(serve(project))
    node = ann.answer("1", "Enter", "2", "Enter", "Enter")
    assert ticked(ann) == []
    ann.read()
    ann.page.keyboard.press("3")
    ann.hold("Enter")
    ann.saved()
    assert labels_given(project)[node] == ["shop"] and len(labels_given(project)) == 2


def test_the_suggestion_is_ticked_only_when_asked_for_and_never_for_an_audit(project, serve, visit):
    ann = visit(serve(project))
    ann.read()
    suggested = ann.find(".choice.suggested").evaluate_all("all => all.map(each => each.dataset.label)")
    assert ticked(ann) == []
    ann.type("+")
    assert ticked(ann) == suggested != []
    bob = visit(serve(project, audit_share=1), "bob")
    bob.answer("+")
    expect(bob.find(".choice.suggested, [aria-pressed=true], #card .chip")).to_have_count(0)


def test_a_second_look_starts_from_ones_own_answer_and_review_settles_a_conflict(project, serve, visit):
    project.tell({"n40": ["bot", "news"]}, who="ann")
    project.tell({"n40": ["bot"]}, who="bob")
    ann = visit(serve(project))
    ann.open("n40")
    assert ticked(ann) == ["bot", "news"]
    ann.go("Review")
    ann.wait(1000)
    ann.button("Keep bot, news", ann.row("conflicts", "n40")).click()
    ann.saved()
    assert project.labels()["n40"] == ["bot", "news"] and not project.conflicts()
    ann.go("Overview")
    ann.find("#classes li", has_text="news").hover()
    assert 0 < ann.find(".map .faded").count() < 120


def test_a_phone_ticks_and_saves_by_tapping(project, serve, visit):
    ann = visit(serve(project), device=PHONE)
    node = ann.read()
    ann.choice("bot").tap()
    ann.wait(500)
    ann.double(ann.button("Save 1 tag"), "tap")
    ann.saved()
    assert labels_given(project) == {node: ["bot"]} and ann.fits()
