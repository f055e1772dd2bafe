"""The two commands that read a graph's files: init and update."""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

import whichnode
from whichnode.cli.common import Folder, Who, note, report, warn
from whichnode.cli.reading import Edges, Features, Nodes, given, split, with_reading_options
from whichnode.io.files import File
from whichnode.io.labels import labelling
from whichnode.io.table import counted
from whichnode.project import Project
from whichnode.project.schemas import SCHEMA
from whichnode.tasks import task_named

Cluster = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="A Dask scheduler to do the work, whose workers see the project's place too."
    ),
]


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
        str, typer.Option(metavar="NAME", help="classification, multilabel or regression.")
    ] = "classification",
    strategy: Annotated[str, typer.Option(metavar="NAME", help="What chooses the nodes.")] = "doctor-plus",
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="What labels the rest; the strategy's own by default.")
    ] = None,
    seed: Annotated[
        int, typer.Option(metavar="N", help="The same seed and answers give the same batches.")
    ] = 0,
    cluster: Cluster = None,
    who: Who = None,
    **reading: Any,
) -> None:
    """Start a project from a graph's files, a schema or a database."""
    from whichnode.io import read_dataset
    from whichnode.io.answers import known_labels

    method: dict[str, Any] = {"strategy": strategy, "model": model, "task": task, "seed": seed}
    Project.check(folder, **method)
    reading = given(reading)
    labels_as = labelling(task_named(task), split(classes))
    sheet = File(labels) if labels else None  # read once, since it may be a pipe
    known = known_labels(sheet, unlabelled=reading.get("unlabelled", ()), **labels_as) if sheet else None
    with _working(cluster, folder):
        data = read_dataset(edges, nodes, features=features, known=known, **labels_as, **reading)
        note(*data.summary.lines())
        held = data.asked_labels
        if data.labels and not held:
            note("Notice: the file's labels were left out. To start from them, pass --label-column labels.")
        project = Project.create(
            folder, data.graph, labels=held, labels_file=sheet, classes=split(classes), who=who, **method
        )
    note(f"The nodes form {counted(int(project.graph.components.max()) + 1, 'connected component')}.")
    if held or labels:
        report(project.opening)
    else:
        warn(project.opening)
    note(f"To read the data another way, edit {folder / SCHEMA} and run: whichnode update {folder}")
    note(f"Made {folder}. Next: whichnode ask {folder} -n 10 -o batch.csv")


@with_reading_options
def update(
    folder: Folder,
    edges: Edges = None,
    nodes: Nodes = None,
    features: Features = None,
    force: Annotated[bool, typer.Option("--force", help="Go on even if most of the graph would go.")] = False,
    cluster: Cluster = None,
    who: Who = None,
    **reading: Any,
) -> None:
    """Replace the nodes, the edges or both, and keep every answer.

    Give whole files, old rows included; they are read as last time. With no files, those of the project's
    schema.toml are read again.
    """
    project = Project(folder)
    with _working(cluster, folder):
        note(
            *project.update_from_files(
                edges, nodes, features=features, force=force, who=who, **given(reading)
            )
        )


def _working(cluster: str | None, folder: Path) -> AbstractContextManager[None]:
    if not cluster:
        return nullcontext()
    logging.getLogger("distributed.client").disabled = True  # it would add a traceback to our one message
    return whichnode.on_cluster(cluster, folder.resolve().parent)
