"""The two commands that read a graph's files: init and update."""

from typing import Annotated, Any

import typer

from whichnode.cli.common import Folder, Who, note, report, warn
from whichnode.cli.reading import Edges, Features, Nodes, given, split, with_reading_options
from whichnode.io.files import File
from whichnode.project import Project


@with_reading_options
def init(
    folder: Folder,
    edges: Edges = None,
    nodes: Nodes = None,
    features: Features = None,
    labels: Annotated[
        str | None, typer.Option(metavar="FILE", help="A table of labels you already have.")
    ] = None,
    classes: Annotated[
        str, typer.Option(metavar="A,B", help="The classes you expect; more may turn up.")
    ] = "",
    task: Annotated[
        str, typer.Option(metavar="NAME", help="classification or regression.")
    ] = "classification",
    strategy: Annotated[str, typer.Option(metavar="NAME", help="What chooses the nodes.")] = "doctor-plus",
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="What labels the rest; the strategy's own by default.")
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help="The same seed and answers give the same batches.")
    ] = 0,
    who: Who = None,
    **reading: Any,
) -> None:
    """Start a project from a graph's files."""
    from whichnode.io import read_dataset
    from whichnode.io.answers import known_labels

    method: dict[str, Any] = {"strategy": strategy, "model": model, "task": task, "seed": seed}
    Project.check(folder, **method)
    reading = given(reading)
    regression = task == "regression"
    sheet = File(labels) if labels else None  # read once, since it may be a pipe
    known = known_labels(sheet, split(classes), regression) if sheet else None
    labelling: dict[str, Any] = {"regression": regression, "known": known, "classes": split(classes)}
    data = read_dataset(edges, nodes, features=features, **labelling, **reading)
    reading["leaks"] = data.summary.leaks
    note(*data.summary.lines())
    held = data.labels if "label_column" in reading else {}
    if data.labels and not held:
        note(f"Notice: the labels in {edges} were left out. To start from them, pass --label-column labels.")
    files = {"edges": edges, "nodes": nodes, "features": features}
    reading["files"] = [name for name, file in files.items() if file is not None]
    project = Project.create(
        folder,
        data.graph,
        labels=held,
        labels_file=sheet,
        classes=split(classes),
        reading=reading,
        who=who,
        **method,
    )
    if held or labels:
        report(project.opening)
    else:
        warn(project.opening)
    note(f"Made {folder}. Next: whichnode ask {folder} -n 10 -o batch.csv")


@with_reading_options
def update(
    folder: Folder,
    edges: Edges = None,
    nodes: Nodes = None,
    features: Features = None,
    force: Annotated[bool, typer.Option("--force", help="Go on even if most of the graph would go.")] = False,
    who: Who = None,
    **reading: Any,
) -> None:
    """Replace the nodes, the edges or both, and keep every answer.

    Give whole files, old rows included. They are read with the options of last time, unless you give others.
    """
    note(
        *Project(folder).update_from_files(
            edges, nodes, features=features, force=force, who=who, **given(reading)
        )
    )
