"""Commands that only read: status, report, predict, export, history and conflicts."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from whichnode.assess.searching import RECALL
from whichnode.cli.common import NEXT_LINE, Find, Folder, Output, note, particulars, some, tally
from whichnode.cli.finding import finding_lines
from whichnode.cli.trust import status_lines
from whichnode.io.table import counted
from whichnode.project import Event, Project

Recall = Annotated[float, typer.Option(metavar="SHARE", help="The share of a class that is to be found.")]


def status(
    folder: Folder,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    find: Find = None,
    recall: Recall = RECALL,
) -> None:
    """Show progress, accuracy and whether to stop."""
    facts = Project(folder).status(find=find, recall=recall)
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    for name, text in (_progress(facts) | status_lines(facts) | finding_lines(facts)).items():
        if text:
            print(f"{name:<10} {text}")


def report(
    folder: Folder,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE", help="The file to write.")] = Path(
        "report.html"
    ),
    find: Find = None,
    recall: Recall = RECALL,
) -> None:
    """Write one HTML file that shows the work so far, and how good it is."""
    Project(folder).write_report(output, find=find, recall=recall)
    note(f"Wrote {output}.")


def predict(
    folder: Folder,
    output: Output = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add a column for each class.")
    ] = False,
    rank: Annotated[
        str | None,
        typer.Option(
            "--rank",
            "--find",
            metavar="CLASS",
            help="List the unlabelled nodes, its likeliest members first.",
        ),
    ] = None,
    top: Annotated[
        int | None, typer.Option("-n", "--top", min=0, metavar="N", help="End that list after N nodes.")
    ] = None,
    precision: Annotated[
        float | None, typer.Option(metavar="SHARE", help="End it where this share are members.")
    ] = None,
) -> None:
    """Write every node's label, confidence and source, or a ranked list for one class."""
    if rank is None and (top, precision) != (None, None):
        raise typer.BadParameter("--top and --precision cut a ranked list. Name its class with --rank.")
    project = Project(folder)
    nodes = None if rank is None else project.ranking(rank, top, precision=precision)
    prediction = project.write_predictions(output, probabilities=probabilities or rank or False, nodes=nodes)
    if prediction.warning:
        note(f"Warning: {prediction.warning}")
    if output:
        meanings = {
            "human": "answered",
            "model": "predicted",
            "hint": "from hints alone",
            "none": "guessed with nothing to go on",
        }
        counts = {meaning: int((prediction.sources == source).sum()) for source, meaning in meanings.items()}
        note(f"Wrote {counted(len(prediction.ids), 'node')} to {output}: {tally(counts) or 'none'}.")


def export(
    folder: Folder,
    output: Output = None,
    rescue: Annotated[bool, typer.Option("--rescue", help="Save what is whole in a damaged log.")] = False,
) -> None:
    """Write every standing answer and skip, with who gave it, when and why."""
    written = Project.rescue(folder, output) if rescue else Project(folder).write_answers(output)
    if output:
        note(f"Wrote {counted(written, 'row')} to {output}.")


def history(
    folder: Folder,
    node: Annotated[str | None, typer.Option(metavar="ID", help="Only this node.")] = None,
    output: Output = None,
) -> None:
    """List who did what and when, oldest first."""
    project = Project(folder)
    events, undone = project.history(), project.undone()
    changes = {event.id: event.change for event in events}

    def remark(event: Event) -> str:
        if event.target:
            return f"of change {changes[event.target]}"
        return ", ".join(filter(None, (particulars(event), "undone" if event.id in undone else "")))

    rows = [
        (event.change, event.at, event.who, event.kind, event.node, event.label, event.reason, remark(event))
        for event in events
        if node in (None, event.node)
    ]
    project.write_table(("change", "when", "who", "what", "id", "label", "reason", "note"), rows, output)


def conflicts(folder: Folder, output: Output = None) -> None:
    """List the nodes that people answered differently."""
    project = Project(folder)
    disputes, labels = project.conflicts(), project.labels()
    rows = [(node, a.label, a.who, a.at, labels.get(node)) for node in disputes for a in disputes[node]]
    project.write_table(("id", "label", "who", "when", "majority"), rows, output)
    note(counted(len(disputes), "conflict") + (". `whichnode correct` settles one." if disputes else "."))


def _progress(facts: dict[str, Any]) -> dict[str, Any]:
    return {
        "Graph": ", ".join(counted(facts[f"{noun}s"], noun) for noun in ("node", "edge", "feature")),
        "Kinds": len(facts["kinds"]) > 1
        and some([f"{name} {n:,}" for name, n in facts["kinds"].items()], 20),
        "Added": (added := facts["added"])
        and NEXT_LINE.join(
            [
                f"{counted(added['nodes'], 'node')} and {counted(added['edges'], 'edge')} since the build",
                *added["notes"],
            ]
        ),
        "Limit": facts["candidates"] < facts["nodes"]
        and f"questions are about {counted(facts['candidates'], 'node')}",
        "Method": ", ".join(filter(None, (facts["task"], facts["strategy"], facts["model"]))),
        "Labelled": f"{facts['labelled']:,} of {facts['nodes']:,}",
        "Classes": some([f"{name} {count:,}" for name, count in facts["classes"].items()], 50),
        "Skipped": facts["skipped"] and f"{facts['skipped']:,}",
        "Conflicts": facts["conflicts"] and f"{facts['conflicts']:,}; `whichnode conflicts` lists them",
        "Removed": facts["removed"] and f"{counted(facts['removed'], 'answered node')} left the graph",
        "Reserved": some([f"{who} {count:,}" for who, count in facts["reserved"].items()], 20),
        "Audit": facts["audit_open"] and f"{counted(facts['audit_open'], 'drawn node')} still to answer",
    }
