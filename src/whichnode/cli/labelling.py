"""The loop: ask, audit and tell."""

from pathlib import Path
from typing import Annotated

import typer

from whichnode.cli.common import Encoding, Find, Folder, Sheet, Who, note, output_option, report, tally
from whichnode.io.table import counted
from whichnode.project import Project
from whichnode.project.asking import HOURS

Size = Annotated[int, typer.Option("-n", "--number", min=0, metavar="N", help="How many nodes.")]
Hours = Annotated[float, typer.Option(metavar="H", help="How long the batch stays reserved for you.")]
Batch = Annotated[Path | None, output_option("Write a sheet (.csv, .xlsx) or Label Studio tasks (.json).")]


def ask(
    folder: Folder,
    n: Size = 10,
    output: Batch = None,
    who: Who = None,
    hours: Hours = HOURS,
    find: Find = None,
) -> None:
    """Write the nodes that are most worth labelling next, or the likeliest members of a class."""
    project = Project(folder)
    _hand_out(project, project.ask(n, who=who, hours=hours, find=find), n, output)


def audit(
    folder: Folder,
    n: Size = 40,
    output: Batch = None,
    who: Who = None,
    hours: Hours = HOURS,
    find: Find = None,
) -> None:
    """Write a random sample to label, which measures the accuracy.

    With --find it favours likely members, and measures precision, recall and the members left instead.
    """
    project = Project(folder)
    _hand_out(project, project.audit(n, who=who, hours=hours, find=find), n, output)


def tell(
    folder: Folder,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A table or a Label Studio export; - for standard input.")
    ],
    who: Who = None,
    imported: Annotated[
        bool, typer.Option("--imported", help="Mark these as labels held from elsewhere.")
    ] = False,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of ids.")] = None,
    label_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of answers.")] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Save the answers in a file: all of them, or none.

    A row with an empty label stays open, and a label of ? skips the node.
    """
    reading = {"id_column": id_column, "label_column": label_column, "encoding": encoding, "sheet": sheet}
    report(Project(folder).tell_file(file, who=who, imported=imported, **reading))


def release(folder: Folder, who: Who = None) -> None:
    """Give back a batch that will not be answered."""
    note(f"Gave back {counted(Project(folder).release(who=who), 'node')}.")


def _hand_out(project: Project, batch: list[str], wanted: int, output: Path | None) -> None:
    note(*project.write_batch(batch, output))
    if output:
        note(f"Wrote {counted(len(batch), 'node')} to {output}. Answer them, then run `whichnode tell`.")
    if len(batch) < wanted:
        labels, ids = project.labels(), project.graph.ids
        closed = {
            "answered": sum(node in ids for node in labels),
            "skipped": sum(node in ids for node in set(project.skipped()).difference(batch)),
        }
        limited = project.learner().pool().candidates is not None
        rest = "outside the limit, " * limited + "out with others or in an audit"
        closed[rest] = len(ids) - len(batch) - sum(closed.values())
        others = f" Other nodes: {tally(closed)}." if any(closed.values()) else ""
        note(f"The pool has run out, with {counted(len(batch), 'node')} to ask about.{others}")
