"""Label Studio by files: a batch as tasks, their labelling configuration, and its exports as answers."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whichnode.errors import InputError
from whichnode.io.files import File, Location
from whichnode.io.sheets import replacing
from whichnode.io.sources import cell_text
from whichnode.io.table import Table

if TYPE_CHECKING:
    from whichnode.graph import Graph

# Label Studio shows only the predictions of the first version that it met, so this never changes.
MODEL_VERSION = "whichnode"


def configuration(classes: Sequence[Any], *, regression: bool = False) -> str:
    """The labelling configuration. Beside the known classes it has a box in which to type a new one."""
    if regression:
        controls = ['<Number name="label" toName="text" required="true"/>']
    else:
        choices = [f'  <Choice value="{escape(str(name))}"/>' for name in classes]
        controls = [
            *(
                ['<Choices name="label" toName="text" choice="single-radio">', *choices, "</Choices>"]
                if choices
                else []
            ),
            '<TextArea name="new_class" toName="text" placeholder="New class" maxSubmissions="1" rows="1"/>',
        ]
    shown = [
        '<Header value="$node_id"/>',
        '<Text name="text" value="$text"/>',
        '<Text name="context" value="$neighbours"/>',
    ]
    return "\n  ".join(["<View>", *shown, *controls]) + "\n</View>\n"


def tasks(
    graph: "Graph",
    nodes: Iterable[Any],
    *,
    answers: Mapping[Any, Any] | None = None,
    suggestions: Mapping[Any, tuple[Any, float]] | None = None,
) -> list[dict[str, Any]]:
    """One task a node. `answers` describe its neighbours.

    `suggestions`, {id: (class, confidence)}, are filled in beforehand. Give neither for an audit, since both
    sway the person who answers.
    """
    made = []
    for at in graph.ids.positions(nodes).tolist():
        node = graph.ids[at]
        text = "\n".join(f"{name}: {column[at]}" for name, column in graph.columns.items() if column[at])
        task: dict[str, Any] = {
            "data": {"node_id": str(node), "text": text, "neighbours": _neighbours(graph, at, answers or {})}
        }
        if suggestions and node in suggestions:
            label, confidence = suggestions[node]
            choice = {
                "from_name": "label",
                "to_name": "text",
                "type": "choices",
                "value": {"choices": [str(label)]},
            }
            score = min(float(confidence), 1.0)
            task["predictions"] = [{"model_version": MODEL_VERSION, "score": score, "result": [choice]}]
        made.append(task)
    return made


def write_tasks(path: Location, batch: list[dict[str, Any]], labelling: str) -> Path:
    """Write the tasks, and the configuration beside them. Returns the configuration's path."""
    beside = Path(path).with_suffix(".xml")
    if beside == Path(path):
        raise InputError(f"Tasks are JSON, so {path} needs another name, such as tasks.json.")
    with replacing(beside) as file:
        file.write(labelling.encode())
    with replacing(path) as file:
        file.write(json.dumps(batch, ensure_ascii=False, indent=1).encode())
    return beside


def full_export(file: File) -> Table | None:
    """The annotations of a full JSON export, or None if the file is something else."""
    exported = [
        task for _, value in file.json_values() for task in (value if isinstance(value, list) else [value])
    ]
    if not exported or not all(
        isinstance(task, dict) and isinstance(task.get("data"), dict) for task in exported
    ):
        return None
    rows = []
    for number, task in enumerate(exported, start=1):
        where = f"{file.name}, task {number}"
        if "node_id" not in task["data"]:
            raise InputError(
                f"{where} has no node_id. Import the tasks that whichnode wrote, and export those."
            )
        node = cell_text(task["data"]["node_id"])
        try:
            notes = sorted(task.get("annotations") or task.get("completions") or [{}], key=_time)
            for who, note in {_person(note.get("completed_by")): note for note in notes}.items():
                skipped = bool(note.get("was_cancelled") or note.get("skipped"))
                values = (
                    {}
                    if skipped
                    else {part.get("from_name"): part["value"] for part in note.get("result") or []}
                )
                label = _one(values.get("new_class"), where) or _one(values.get("label"), where)
                if values and not values.keys() & {"label", "new_class"}:
                    label = _one(
                        {"choices": [name for each in values.values() for name in each.get("choices", [])]},
                        where,
                    )
                rows.append((number, node, label, skipped, who))
        except (AttributeError, KeyError, TypeError) as error:
            raise file.damaged(error) from error
    return _answers(file.name, "task", rows)


def flat_export(table: Table) -> Table:
    """The annotations of a JSON-MIN or CSV export, which has no skips. Any other table stays as it is."""
    if not {"node_id", "annotation_id"} <= {*table.names}:
        return table
    newest: dict[tuple[str, str], tuple[str, Any]] = {}
    columns = {name: table.texts(at) for at, name in enumerate(table.names)}
    for row in range(len(table)):
        record = {name: column[row] for name, column in columns.items()}
        given = [record.get(name, "") for name in ("new_class", "new_class.text", "label", "label.choices")]
        label = _one(_parsed(next(filter(None, given), "")), table.where(row))
        node, who = record["node_id"], _person(record.get("annotator"))
        if (node, who) not in newest or _time(record) > newest[node, who][0]:
            newest[node, who] = _time(record), (table.line(row), node, label, False, who)
    return _answers(table.name, table.unit, [row for _, row in newest.values()])


def _answers(name: str, unit: str, rows: list[tuple[int, str, str, bool, str]]) -> Table:
    columns = [[cell_text(row[at]) for row in rows] for at in range(1, 5)]
    return Table(name, ["id", "label", "skipped", "who"], columns, lambda row: rows[row][0], unit)


def _time(note: Mapping[str, Any]) -> str:
    return str(note.get("updated_at") or note.get("created_at") or "")


def _person(user: Any) -> str:
    name = cell_text(user.get("email") or user.get("id") if isinstance(user, dict) else user)
    return f"Label Studio user {name}" if name.isdigit() else name


def _parsed(cell: str) -> Any:
    """A flat export writes anything but a single choice as JSON."""
    try:
        return json.loads(cell) if cell.startswith(("{", "[")) else cell
    except ValueError:
        return cell


def _one(value: Any, where: str) -> str:
    """The single answer in a result's value."""
    if isinstance(value, dict):
        return _one(next((value[key] for key in ("choices", "text", "number") if key in value), None), where)
    if not isinstance(value, list):
        return cell_text(value)
    if len(value) > 1:
        raise InputError(
            f"{where} has several choices, {value}. A node has one class: keep one, and export again."
        )
    return _one(value[0], where) if value else ""


def _neighbours(graph: "Graph", at: int, answers: Mapping[Any, Any]) -> str:
    linked = graph.ids.at(graph.neighbours(at))
    known = Counter(answers[node] for node in linked if node in answers)
    labelled = ", ".join(f"{count} {label}" for label, count in known.most_common())
    return f"Neighbours: {len(linked):,}" + (f" ({labelled})" if known else "")
