"""The formats, held to Label Studio's own validator and converter."""

import json
import re
from xml.etree import ElementTree

import pytest
from label_studio_sdk.converter import Converter
from label_studio_sdk.label_interface import LabelInterface

from tests.graphs import library, ring
from whichnode import InputError
from whichnode.io import labelstudio
from whichnode.io.answers import read_answers

IDS = ["007", "b", "c", "d", "e"]
CLASSES = ["shop", 'R&D <"lab">', "under $50"]


def graph():
    return ring(5, ids=IDS, columns={"name": ["Café", "", "x", "y", "z"]})


def result(name, kind, **value):
    return {"from_name": name, "to_name": "text", "type": kind, "value": value}


def note(number, user, *results, day=1, cancelled=False):
    time = f"2026-01-0{day}T10:00:00.000000Z"
    return {
        "id": number,
        "completed_by": user,
        "result": list(results),
        "was_cancelled": cancelled,
        "created_at": time,
        "updated_at": time,
        "lead_time": 1,
    }


def export(*annotations):
    tasks = labelstudio.tasks(graph(), IDS, suggestions=dict.fromkeys(IDS, ("shop", 0.5)))
    return [
        task | {"id": at, "annotations": notes}
        for at, (task, notes) in enumerate(zip(tasks, annotations, strict=False), 1)
    ]


SHOP, LAB = (result("label", "choices", choices=[name]) for name in CLASSES[:2])
EXPORT = export(
    [note(1, 2, LAB, day=2), note(2, 2, SHOP, day=1), note(3, 5, SHOP)],
    [note(4, 2, SHOP, cancelled=True)],
    [note(5, 2, SHOP, result("new_class", "textarea", text=["agency"]))],
    [note(6, 2)],
    [],
)
ANSWERED = {
    ("007", CLASSES[1], "Label Studio user 2"),
    ("007", "shop", "Label Studio user 5"),
    ("c", "agency", "Label Studio user 2"),
}


def found(path, **options):
    return {(answer.node, answer.label, answer.who) for answer in read_answers(path, IDS, **options)}


@pytest.mark.parametrize(("classes", "regression"), [(CLASSES, False), ([], False), ([], True)])
def test_the_configuration_and_tasks_are_valid(tmp_path, classes, regression):
    suggestions = {"007": (CLASSES[1], 0.6)} if classes else None
    batch = labelstudio.tasks(graph(), IDS[:2], answers={"b": "shop"}, suggestions=suggestions)
    beside = labelstudio.write_tasks(
        tmp_path / "t.json", batch, labelstudio.configuration(classes, regression=regression)
    )
    interface = LabelInterface(beside.read_text())
    interface.validate()
    first, second = json.loads((tmp_path / "t.json").read_bytes())
    assert first["data"] == {"node_id": "007", "text": "name: Café", "neighbours": "Neighbours: 2 (1 shop)"}
    assert interface.validate_task({"data": first["data"]}) and interface.validate_task(second)
    assert "predictions" not in second
    if classes:
        assert interface.get_control("label").labels == CLASSES
        assert interface.validate_prediction(first["predictions"][0])
        assert interface.validate_annotation(EXPORT[2]["annotations"][0])


def test_the_full_export_gives_each_persons_newest_answer_and_the_skips(write):
    path = write("export.json", json.dumps(EXPORT))
    assert found(path) == ANSWERED | {("b", None, "Label Studio user 2")}
    assert read_answers(path).open == 2


CONTROLS = {
    "Choices": ["label", "topic", "mood"],
    "TextArea": ["new_class", "remark"],
    "Taxonomy": ["tree"],
    "Rating": ["stars"],
    "Number": ["price"],
}
FORMS = ["JSON", "JSON_MIN", "CSV", "TSV"]
BOT, GLAD = result("topic", "choices", choices=["bot"]), result("mood", "choices", choices=["glad"])
AGENCY, REMARK = result("new_class", "textarea", text=["agency"]), result("remark", "textarea", text=["hm"])
STARS = result("stars", "rating", rating=4)


@pytest.fixture(params=FORMS)
def exported(request, write, tmp_path):
    """The file that Label Studio's converter makes of these tasks, in each format."""
    tags = [f'<{tag} name="{name}" toName="text"/>' for tag, names in CONTROLS.items() for name in names]
    configuration = f'<View><Text name="text" value="$text"/>{"".join(tags)}</View>'

    def exported(tasks):
        converter = Converter(configuration, project_dir=None, download_resources=False)
        whole = write("export.json", json.dumps(tasks))
        converter.convert(str(whole), str(tmp_path / "out"), request.param, is_dir=False)
        return next((tmp_path / "out").iterdir())

    return exported


def annotated(*results):
    """One annotation a node."""
    return export(*([note(at, 2, *each)] for at, each in enumerate(results, 1)))


def branch(*path):
    return result("tree", "taxonomy", taxonomy=[list(path)])


def test_every_format_gives_the_same_answers(exported):
    assert found(exported(EXPORT)) - {("b", None, "Label Studio user 2")} == ANSWERED


@pytest.mark.parametrize(
    ("results", "options", "labels", "named"),
    [
        ([[BOT]], {}, ["bot"], "topic"),
        ([[BOT, GLAD], [GLAD]], {"classes": ["Bot"]}, ["Bot"], "topic.*mood"),
        ([[BOT], [BOT, AGENCY]], {"classes": ["bot"]}, ["bot", "agency"], "topic"),
        ([[SHOP, GLAD], [GLAD], [REMARK, STARS]], {}, ["shop"], "2 annotations.*mood.*remark"),
        ([[AGENCY], [GLAD]], {}, ["agency"], "1 annotation.*mood"),
        ([[SHOP, GLAD]], {"label_column": "mood"}, ["glad"], "^$"),
        ([[STARS]], {}, ["4"], "stars"),
        ([[STARS]], {"regression": True}, [4.0], "stars"),
        ([[result("price", "number", number=0)]], {"regression": True}, [0.0], "price"),
        ([[branch("a", "other")], [branch("b", "other")]], {}, ["a / other", "b / other"], "tree"),
        ([[branch("retail", "shop")], [branch("bot")]], {"classes": CLASSES}, ["shop", "bot"], "tree"),
        ([[branch("a", "b")]], {"classes": ["b", "a / b"]}, ["a / b"], "tree"),
    ],
)
def test_other_controls_are_read_where_one_fits(exported, results, options, labels, named):
    answers = read_answers(exported(annotated(*results)), IDS, **options)
    assert [(answer.node, answer.label) for answer in answers] == list(zip(IDS, labels, strict=False))
    assert answers.open == len(results) - len(labels)
    assert re.search(named, " ".join(answers.notices))


@pytest.mark.parametrize(
    ("results", "options", "message"),
    [
        ([[GLAD]], {"classes": CLASSES}, "only in 'mood'.*--label-column"),
        ([[STARS]], {"classes": CLASSES}, "only in 'stars'.*--label-column"),
        ([[result("stars", "labels", start=0, end=2, text="na", labels=["x"])]], {}, "only in 'stars'"),
        ([[BOT, GLAD]], {}, "only in '(topic', 'mood|mood', 'topic)'"),
        ([[BOT]], {"label_column": "tpoic"}, "'tpoic'.*filled in: 'topic'"),
        ([[result("label", "choices", choices=CLASSES)]], {}, "'007' has several choices"),
        ([[result("tree", "taxonomy", taxonomy=[["a"], ["b"]])]], {}, "'007' has several choices"),
    ],
)
def test_other_controls_are_named_where_none_or_several_fit(exported, results, options, message):
    with pytest.raises(InputError, match=message):
        read_answers(exported(annotated(*results)), IDS, **options)


def test_a_dollar_sign_is_never_in_a_choices_value():
    *plain, priced = ElementTree.fromstring(labelstudio.configuration(["true", "<b> $5"])).iter("Choice")
    assert [choice.attrib for choice in plain] == [{"value": "true"}]
    assert priced.attrib == {"value": "<b> ＄5", "alias": "<b> $5", "html": "&lt;b&gt; $5"}


def test_old_exports_and_emails(write):
    old = [
        {
            "data": {"node_id": "b"},
            "completions": [{"skipped": True, "completed_by": {"id": 1, "email": "a@example.org"}}],
        }
    ]
    assert found(write("e.json", json.dumps(old))) == {("b", None, "a@example.org")}


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        ([{"data": {"text": "x"}}], "task 1 has no node_id"),
        ([{"data": {"node_id": "b"}, "annotations": [3]}], "cannot be read"),
    ],
)
def test_a_bad_export_is_refused(write, tasks, message):
    with pytest.raises(InputError, match=message):
        read_answers(write("e.json", json.dumps(tasks)))


def test_a_task_shows_the_edges_of_each_relation():
    (task,) = labelstudio.tasks(library()[0], ["0"])
    assert re.search(r"^wrote \(author\): .*Author \d+", task["data"]["text"], re.MULTILINE)
