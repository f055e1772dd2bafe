"""Commands that say how far to trust the answers and the predictions: suspects and explain."""

import json
from typing import Annotated, Any

import typer

from whichnode.assess.wording import MEASURES, shown, spelled
from whichnode.cli.common import NEXT_LINE, Folder, Output, note
from whichnode.io.table import counted
from whichnode.project import Project
from whichnode.project.exchange import sheet_rows
from whichnode.tasks import task_named


def suspects(
    folder: Folder,
    n: Annotated[int, typer.Option("-n", min=0, help="How many to list.")] = 20,
    output: Output = None,
) -> None:
    """List the answers that look wrong, the most doubtful first."""
    with Project(folder) as project:
        found, graph = project.assess().suspects, project.graph
    names, cells = sheet_rows(graph, [each.node for each in found[:n]])
    rows = [
        (each.node, each.label, each.suggested, round(each.chance, 3), *row[2:])
        for each, row in zip(found, cells, strict=False)
    ]
    Project(folder).write_table(("id", "label", "suggested", "chance", *names[2:]), rows, output)
    listed = f"Listed {len(rows):,} of {counted(len(found), 'answer')} that the others speak against."
    note(f"{listed} `whichnode correct` changes one." if found else "No answer stands out.")


def explain(
    folder: Folder,
    node: Annotated[str, typer.Argument(metavar="ID", help="The node.")],
    n: Annotated[int, typer.Option("-n", min=0, help="How many answers to list.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show why a node is predicted as it is, and what an answer for it would bring."""
    with Project(folder) as project:
        (found,) = project.explain([node], n)
    if as_json:
        print(json.dumps(found, indent=2))
        return
    if prediction := found["prediction"]:
        sure = (
            f"± {prediction['spread']:.3g}"
            if "spread" in prediction
            else f"{prediction['confidence']:.0%} sure"
        )
        basis = {
            "human": "as answered",
            "model": sure,
            "hint": f"{sure}, from hints alone",
            "none": "with nothing to go on",
        }[prediction["source"]]
        print(f"{node} is {shown(prediction['label'])}, {basis}.")
    if found["why"]:
        print(found["why"])
    for each in found["opinions"]:
        print(f"The source {each['source']!r} says {shown(each['label'])}, with weight {each['weight']:.2f}.")
    if found["influences"]:
        print("The answers that weigh most on it:")
    for each in found["influences"]:
        print(f"  {each['weight']:+.2f}  {each['node']}  {shown(each['label'])}")


def status_lines(facts: dict[str, Any]) -> dict[str, str]:
    """The lines of `whichnode status` on how far to trust the predictions."""
    measure, notes = task_named(facts["task"]).measure, list(facts["notes"])
    if facts["baseline"]:
        notes = _figure_lines(facts, measure) + notes
    elif not facts["audited"] and not facts["audit_open"] and facts["labelled"] < facts["nodes"]:
        notes[0] += " `whichnode audit` draws one."
    return {
        measure.capitalize(): NEXT_LINE.join(notes),
        "Advice": facts["advice"]["reason"],
        "Suspects": facts["suspects"]
        and f"{counted(facts['suspects'], 'doubtful answer')}; `whichnode suspects` lists the worst first",
        "Hints": NEXT_LINE.join(
            f"{name}: {counted(each['nodes'], 'node')}, "
            + (f"trusted {each['trust']:.0%}" if facts["labelled"] else "not yet tested by any answer")
            for name, each in facts["hints"].items()
        ),
        "Relies on": facts["labelled"] and facts["relies_on"],
    }


def _figure_lines(facts: dict[str, Any], measure: str) -> list[str]:
    (_, show), baseline = MEASURES[measure], facts["baseline"]
    estimate, interval = spelled(facts[measure], show)
    label = shown(baseline["label"]) if measure == "error" else repr(baseline["label"])
    estimate += " on average" * (measure == "error")
    return [
        f"{estimate} on {_nodes(facts)} ({interval}, {_interval(facts)})",
        f"{show(baseline[measure])} by always answering {label}",
    ]


def _nodes(facts: dict[str, Any]) -> str:
    return "the unlabelled nodes that the audit stands for" if facts["left_out"] else "the unlabelled nodes"


def _interval(facts: dict[str, Any]) -> str:
    return f"a 90% interval from {counted(facts['audited'], 'audit answer')}"
