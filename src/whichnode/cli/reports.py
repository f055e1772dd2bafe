"""Commands that only read: status, predict, export, history and conflicts."""

import json
from typing import Annotated, Any

import typer

from whichnode.cli.common import Folder, counted, some
from whichnode.project import Project


def status(
    folder: Folder, as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Show how far the labelling has come, and how far to trust the predictions."""
    facts = Project(folder).status()
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    for name, text in (_progress(facts) | _trust(facts)).items():
        if text:
            print(f"{name:<10} {text}")


def _progress(facts: dict[str, Any]) -> dict[str, str]:
    return {
        "Graph": ", ".join(counted(facts[f"{noun}s"], noun) for noun in ("node", "edge", "feature")),
        "Method": ", ".join(filter(None, (facts["task"], facts["strategy"], facts["model"]))),
        "Labelled": f"{facts['labelled']:,} of {facts['nodes']:,}",
        "Classes": some([f"{name} {count:,}" for name, count in facts["classes"].items()], 50),
        "Skipped": facts["skipped"] and f"{facts['skipped']:,}",
        "Conflicts": facts["conflicts"] and f"{facts['conflicts']:,}; `whichnode conflicts` lists them",
        "Removed": facts["removed"] and f"{counted(facts['removed'], 'answered node')} left the graph",
        "Reserved": some([f"{who} {count:,}" for who, count in facts["reserved"].items()], 20),
        "Audit": facts["audit_open"] and f"{counted(facts['audit_open'], 'drawn node')} still to answer",
    }


def _trust(facts: dict[str, Any]) -> dict[str, str]:
    return {"Accuracy": "not measured yet; `whichnode audit` draws a random sample for that"}
