"""Second thoughts: skip, restore, correct, confirm, undo, classes and limit."""

from collections import defaultdict
from typing import Annotated

import typer

from whichnode.cli.common import Folder, Who, note, particulars, report, some, warn
from whichnode.io.answers import read_ids
from whichnode.io.sheets import write_sheet
from whichnode.io.table import counted
from whichnode.project import Event, Project

Nodes = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", show_default=False)]


def skip(folder: Folder, nodes: Nodes = None, who: Who = None) -> None:
    """Keep nodes out of later batches; with no ids, list the skipped ones."""
    project = Project(folder)
    if nodes:
        report(project.skip(nodes, who=who))
    else:
        write_sheet(["id"], ([node] for node in project.skipped()))


def restore(folder: Folder, nodes: Nodes = None, who: Who = None) -> None:
    """Let skipped nodes be asked again; with no ids, all of them."""
    note(f"Restored {counted(len(Project(folder).restore(nodes or None, who=who)), 'node')}.")


def correct(
    folder: Folder,
    node: Annotated[str, typer.Argument(metavar="ID")],
    label: Annotated[str, typer.Argument(metavar="LABEL")],
    who: Who = None,
) -> None:
    """Set a node's label, in place of everyone's earlier answers."""
    report(Project(folder).correct({node: label}, who=who))


def confirm(
    folder: Folder, nodes: Annotated[list[str], typer.Argument(metavar="ID...")], who: Who = None
) -> None:
    """Say that these nodes' labels are right, so that they are no suspects."""
    Project(folder).confirm(nodes, who=who)
    note(f"Confirmed {counted(len(set(nodes)), 'label')}.")


def undo(
    folder: Folder,
    change: Annotated[
        int | None, typer.Option(metavar="N", help="Anyone's change, by its number in the history.")
    ] = None,
    node: Annotated[str | None, typer.Option(metavar="ID", help="Only what was said of this node.")] = None,
    who: Who = None,
) -> None:
    """Take back your last change: a tell, skip, correction, hint, change of classes or update."""
    undone = Project(folder).undo(who=who, node=node, change=change)
    note(f"Undid {undone[0].who}'s change {undone[0].change}: {some([*map(_described, undone)])}.")


def classes(
    folder: Folder,
    add: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Declare a class; may be repeated.")
    ] = None,
    rename: Annotated[tuple[str, str] | None, typer.Option(metavar="OLD NEW", help="Rename a class.")] = None,
    merge: Annotated[
        tuple[str, str] | None, typer.Option(metavar="OLD INTO", help="Join one class to another.")
    ] = None,
    who: Who = None,
) -> None:
    """List the classes, or add, rename or merge them."""
    if sum(map(bool, (add, rename, merge))) > 1:
        raise typer.BadParameter("Give only one of --add, --rename and --merge at a time.")
    project = Project(folder)
    if add:
        warn(project.add_classes(add, who=who))
    elif rename:
        project.rename_class(*rename, who=who)
    elif merge:
        project.merge_classes(*merge, who=who)
    write_sheet(["class", "labelled"], project.class_counts().items())


def limit(
    folder: Folder,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="A table or a list of ids.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Only such nodes; may be repeated.")
    ] = None,
    lift: Annotated[bool, typer.Option("--all", help="Ask about all nodes again.")] = False,
    who: Who = None,
) -> None:
    """Ask and audit only some of the nodes. All are still predicted."""
    if lift == bool(file or where) or not all("=" in each for each in where or ()):
        raise typer.BadParameter("Give a file of ids or --where COLUMN=VALUE, or else --all.")
    project, values = Project(folder), defaultdict(list)
    for column, value in (each.split("=", 1) for each in where or ()):
        values[column].append(value)
    project.limit(read_ids(file, project.graph.ids) if file else None, where=values, who=who)
    facts = project.status()
    note(f"Questions will be about {facts['candidates']:,} of the {counted(facts['nodes'], 'node')}.")


def _described(event: Event) -> str:
    if event.kind in ("answer", "correct"):
        return f"{event.node} = {event.label}"
    kind = {"restore": "restore", "added": "add", "rebuilt": "rebuild"}.get(str(event.reason), event.kind)
    return " ".join(filter(None, [kind, event.node or event.label, particulars(event)]))
