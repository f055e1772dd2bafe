"""The formats, held to Label Studio's own validator and converter."""

import json

import pytest
from label_studio_sdk.converter import Converter
from label_studio_sdk.label_interface import LabelInterface

from tests.graphs import ring
from whichnode import InputError
from whichnode.io import labelstudio
from whichnode.io.answers import read_answers

IDS = ["007", "b", "c", "d", "e"]
CLASSES = ["shop", 'R&D <"lab">']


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


SHOP, LAB = (result("label", "choices", choices=[name]) for name in CLASSES)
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


@pytest.mark.parametrize("form", ["JSON_MIN", "CSV", "TSV"])
def test_the_flat_exports_that_label_studio_makes(write, tmp_path, form):
    converter = Converter(labelstudio.configuration(CLASSES), project_dir=None, download_resources=False)
    converter.convert(
        str(write("export.json", json.dumps(EXPORT))), str(tmp_path / "out"), form, is_dir=False
    )
    assert found(next((tmp_path / "out").iterdir())) == ANSWERED


def test_old_exports_emails_numbers_and_renamed_controls(write):
    old = [
        {
            "data": {"node_id": "b"},
            "completions": [{"skipped": True, "completed_by": {"id": 1, "email": "a@example.org"}}],
        }
    ]
    assert found(write("e.json", json.dumps(old))) == {("b", None, "a@example.org")}
    numbers = export([note(1, 2, result("label", "number", number=0))])
    assert found(write("e.json", json.dumps(numbers)), regression=True) == {
        ("007", 0.0, "Label Studio user 2")
    }
    renamed = export([note(1, 2, result("topic", "choices", choices=["bot"]))])
    assert found(write("e.json", json.dumps(renamed))) == {("007", "bot", "Label Studio user 2")}


@pytest.mark.parametrize(
    ("tasks", "message"),
    [
        (export([note(1, 2, result("label", "choices", choices=CLASSES))]), "task 1 has several choices"),
        ([{"data": {"text": "x"}}], "task 1 has no node_id"),
        ([{"data": {"node_id": "b"}, "annotations": [3]}], "cannot be read"),
    ],
)
def test_a_bad_export_is_refused(write, tasks, message):
    with pytest.raises(InputError, match=message):
        read_answers(write("e.json", json.dumps(tasks)))
