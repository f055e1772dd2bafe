"""A batch as Label Studio's tasks, and their labelling configuration."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whichnode.errors import InputError
from whichnode.graph.surroundings import edges_of
from whichnode.io.files import Location
from whichnode.io.labelstudio import controls
from whichnode.io.sheets import replacing
from whichnode.tasks.multilabel import names_in

if TYPE_CHECKING:
    from whichnode.graph import Graph

# Label Studio shows only the predictions of the first version that it met, so this never changes.
MODEL_VERSION = "whichnode"


def configuration(classes: Sequence[Any], *, regression: bool = False, tags: bool = False) -> str:
    """The labelling configuration."""
    choices = controls.for_tags if tags else controls.for_a_class
    inputs = controls.for_a_quantity() if regression else choices(classes)
    shown = [
        '<Header value="$node_id"/>',
        '<Text name="text" value="$text"/>',
        '<Text name="context" value="$neighbours"/>',
    ]
    return "\n  ".join(["<View>", *shown, *inputs]) + "\n</View>\n"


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
        cells = [(name, column[at]) for name, column in graph.columns.items()]
        cells += [(edges.title, edges.in_words()) for edges in edges_of(graph, at)]
        text = "\n".join(f"{name}: {cell}" for name, cell in cells if cell)
        task: dict[str, Any] = {
            "data": {"node_id": str(node), "text": text, "neighbours": _neighbours(graph, at, answers or {})}
        }
        if suggestions and node in suggestions:
            label, confidence = suggestions[node]
            score, result = min(float(confidence), 1.0), [controls.ticked(names_in(label))]
            task["predictions"] = [{"model_version": MODEL_VERSION, "score": score, "result": result}]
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


def _neighbours(graph: "Graph", at: int, answers: Mapping[Any, Any]) -> str:
    linked = graph.ids.at(graph.neighbours(at))
    known = Counter(name for node in linked if node in answers for name in names_in(answers[node]))
    labelled = ", ".join(f"{count} {label}" for label, count in known.most_common())
    return f"Neighbours: {len(linked):,}" + (f" ({labelled})" if known else "")
