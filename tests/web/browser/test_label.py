"""Answering classes, and never for a node that nobody saw."""

import pytest
from playwright.sync_api import expect

from tests.web.browser.visitor import PAUSE, PHONE, READING, given, labels_given

TWENTY = ["music", "shop", "bot", *(f"{letter}-topic" for letter in "abcdefghijklmnopq")]


def test_label_skip_undo_and_add_a_class_by_keyboard(make_project, serve, visit):
    project = make_project()
    ann = visit(serve(project))
    expect(ann.find(".lead")).to_have_text(f"Title of {ann.node}")
    first, second, skipped = ann.answer("1"), ann.answer("2"), ann.answer("s")
    ann.saved()
    assert (project.labels(), project.skipped()) == ({first: "shop", second: "bot"}, [skipped])

    ann.answer("u", "u")
    expect(ann.last).to_have_text(f"Took back: {second} is bot")
    assert (project.labels(), project.skipped()) == ({first: "shop"}, [])
    assert ann.answer(*"Suq 1", "Enter") == second
    ann.saved()
    assert ann.answer("4") == skipped
    ann.answer("ArrowRight")
    ann.answer("ArrowLeft")
    ann.saved()
    assert given(project) == {(first, "ann"): "shop", (second, "ann"): "Suq 1", (skipped, "ann"): "Suq 1"}
    assert project.skipped() == []


def test_a_quick_expert_is_not_slowed(make_project, serve, visit):
    project = make_project()
    ann, expected = visit(serve(project)), {}
    for key, label in [("1", "shop"), ("1", "shop"), ("2", "bot"), ("3", "news")] * 2:
        expected[ann.read()] = label
        ann.page.keyboard.press(key)
    ann.saved()
    assert project.labels() == expected and len(expected) == 8


@pytest.mark.parametrize("how", ["click", "tap"])
def test_a_double_press_on_a_class_skip_or_undo_acts_once(make_project, serve, visit, how):
    project = make_project()
    ann = visit(serve(project), **({"device": PHONE} if how == "tap" else {}))
    first = ann.read()
    ann.double(ann.choice("bot"), how)
    second = ann.read()
    ann.double(ann.find("#skip"), how)
    ann.saved()
    assert (project.labels(), project.skipped()) == ({first: "bot"}, [second])
    ann.read()
    ann.double(ann.find("#undo"), how)
    ann.saved()
    assert (project.labels(), project.skipped()) == ({first: "bot"}, [])


def test_a_slow_double_click_and_held_keys_act_once(make_project, serve, visit):
    project = make_project(known=12)
    ann = visit(serve(project))
    for click_count in (1, 2):
        ann.read()
        ann.choice("bot").hover()
        ann.page.mouse.down(click_count=click_count)
        ann.page.mouse.up(click_count=click_count)
    for key in ("3", "Enter", "ArrowRight", "s"):
        ann.read()
        ann.hold(key)
        ann.wait(PAUSE)
    ann.saved()
    assert (len(given(project)), len(project.skipped())) == (3, 2)
    ann.answer("Enter", "Enter", "Enter", "Enter")
    ann.answer(*"1111")
    ann.answer("ArrowRight", "s")
    ann.saved()
    assert (len(given(project)), len(project.skipped())) == (5, 3)


@pytest.mark.parametrize("classes", [TWENTY[:3], TWENTY])
def test_a_typed_word_answers_one_node(make_project, serve, visit, classes):
    project = make_project(classes=classes, known=12)
    ann = visit(serve(project))
    expected = {ann.answer("3"): "bot"}
    for word in ["music", "sushi", "urns", "2020", "3d", "110"]:
        expected[ann.answer(*word, "Enter")] = word
    ann.saved()
    assert (labels_given(project), project.skipped()) == (expected, [])


def test_the_key_of_a_merged_class_types_nothing(make_project, serve, visit):
    project = make_project(classes=TWENTY[:3], known=12)
    ann = visit(serve(project))
    ann.answer("3")
    ann.saved()
    project.merge_classes("bot", TWENTY[0])
    ann.answer("1")
    expect(ann.find("#desk [data-label=bot]")).to_have_count(0)
    ann.wait(READING)
    ann.page.keyboard.press("3")
    expect(ann.receipt).to_contain_text("the key 3 is gone")
    expect(ann.find("#typed")).to_have_value("")


def test_a_key_that_begins_a_class_without_one_is_left_for_typing(make_project, serve, visit):
    project = make_project(classes=[*"0123456789", "11", "sport"])
    ann = visit(serve(project))
    expect(ann.find("#skip kbd")).to_have_text("→")
    assert ann.answer("s") == ann.node
    expected = {ann.answer("Enter"): "sport", ann.answer(*"11", "Enter"): "11", ann.answer("7"): "7"}
    ann.saved()
    assert project.labels() == expected


def test_a_slash_never_joins_a_name_and_the_arrows_choose(make_project, serve, visit):
    project = make_project(classes=["AA", "Aa", "news"], known=12)
    ann = visit(serve(project))
    ann.box.click()
    expected = {ann.answer(*"/garden", "Enter"): "garden", ann.answer(*"Aa", "Enter"): "Aa"}
    ann.read()
    ann.box.fill("/garden")  # as a phone's keyboard does it, without key events
    expected[ann.answer("Enter")] = "garden"
    suggested = ann.find(".choice.suggested").get_attribute("data-label")
    steps, other = (2, "Aa") if suggested == "AA" else (1, "AA")
    expected[ann.answer("/", *["ArrowDown"] * steps, "Enter")] = other
    ann.saved()
    assert labels_given(project) == expected


def test_composed_input_answers_only_when_it_is_complete(make_project, serve, visit):
    project = make_project(known=12)
    ann = visit(serve(project))
    node, devtools = ann.answer("/"), ann.page.context.new_cdp_session(ann.page)

    def key(name, code=229):
        for kind in ("rawKeyDown", "keyUp"):
            devtools.send(
                "Input.dispatchKeyEvent", {"type": kind, "key": name, "windowsVirtualKeyCode": code}
            )
        ann.wait(PAUSE)

    for letter, text in [("s", "s"), ("u", "す"), ("1", "すし")]:
        key(letter)
        devtools.send("Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1})
        ann.wait(PAUSE)
    key("Enter", 13)  # within the composition
    devtools.send("Input.insertText", {"text": "寿司"})
    key("Enter")  # Safari sends the composition's Enter after its end
    expect(ann.box).to_have_value("寿司")
    assert (ann.node, given(project)) == (node, {})
    ann.type("Enter")
    ann.saved()
    assert given(project) == {(node, "ann"): "寿司"}


def test_a_class_that_was_taken_back_is_not_suggested(make_project, serve, visit):
    project = make_project(classes=[])
    ann = visit(serve(project))
    ann.answer(*"gardn", "Enter")
    for _ in range(5):  # until the hand holds only cards that suggest it
        ann.answer("ArrowRight")
        ann.saved()
    expect(ann.find(".reasons")).to_contain_text("gardn")
    project.undo(who="ann", node=project.answers()[0].node)
    ann.until(ann.find("#choices:empty"))
    expect(ann.find(".reasons")).not_to_contain_text("gardn")
    assert ann.answer("Enter") == ann.node
    ann.answer(*"garden", "Enter")
    for _ in range(5):
        ann.answer("Enter")
    ann.saved()
    assert project.classes == ["garden"]


def test_a_class_keeps_its_key(make_project, serve, visit):
    project = make_project(classes=["none", "1", "2", "3"])
    ann = visit(serve(project))
    ann.answer(*"tpyo", "Enter")
    ann.answer("u")
    ann.answer(*"garden", "Enter")
    ann.answer(*"pets", "Enter")
    ann.saved()
    key = ann.find(".choice[data-label=pets] kbd").inner_text()
    project.rename_class("garden", "yard")
    ann.page.reload()
    expected = {ann.answer(key): "pets", ann.answer("2"): "2"}
    ann.saved()
    assert expected.items() < project.labels().items()


def test_classes_are_sent_by_identity(make_project, serve, visit):
    project = make_project()
    ann = visit(serve(project))
    node = ann.read()
    project.rename_class("shop", "store")
    project.rename_class("news", "shop")
    ann.choice("shop").click()
    ann.saved()
    assert project.labels() == {node: "store"}
    expect(ann.find(".choice bdi")).to_have_text(["store", "bot", "shop"])


def test_buttons_that_move_have_to_be_seen_again(make_project, serve, visit):
    project = make_project()
    ann = visit(serve(project))
    node = ann.read()
    project.add_classes(["ads"])
    with ann.page.expect_response("**/api/project"):
        ann.wait(2000)
    ann.choice("ads").click()
    assert ann.node == node
    ann.wait(READING)
    ann.choice("ads").click()
    ann.saved()
    assert project.labels() == {node: "ads"}


def test_undo_works_after_a_renaming_and_says_why_not_after_a_correction(make_project, serve, visit):
    project = make_project()
    ann = visit(serve(project))
    first, second, third = ann.answer("1"), ann.answer("2"), ann.answer("3")
    ann.saved()
    project.undo(who="ann")
    project.rename_class("bot", "robot")
    project.correct({first: "news"}, who="cy")
    ann.answer("u")
    expect(ann.last).to_contain_text("Nothing to take back")
    assert ann.answer("u") == third
    expect(ann.last).to_contain_text(f"Took back: {second}")
    ann.answer("u")
    expect(ann.last).to_contain_text("Not taken back")
    expect(ann.refusal).to_contain_text(f"cy set '{first}' to 'news'")
    expect(ann.find(".reasons")).to_contain_text("newscy")
    assert project.labels() == {first: "news"}


def test_the_theme_and_the_name_prompt_leave_the_keys_and_undo_alone(make_project, serve, visit):
    project = make_project(known=12)
    ann = visit(serve(project))
    ann.find("#theme").click()
    ann.answer("Enter")
    expect(ann.find("html")).to_have_attribute("data-theme", "dark")
    ann.find("#person").click()
    ann.answer("Enter", "Enter")
    ann.saved()
    assert len(given(project)) == 1
    ann.answer("u")
    ann.saved()
    assert given(project) == {}
