"""The commands for new rows: score, add and rebuild."""

from typing import Annotated

import typer

from whichnode.cli.common import Folder, Output, Who, note
from whichnode.cli.reading import Features, Nodes
from whichnode.io.table import counted
from whichnode.project import Project

Edges = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE", help="An edge table; NAME=FILE names its relation. May be given several times."
    ),
]


def score(
    folder: Folder,
    nodes: Nodes = None,
    edges: Edges = None,
    features: Features = None,
    output: Output = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add a column for each class.")
    ] = False,
) -> None:
    """Predict for new rows, and store nothing."""
    project = Project(folder)
    prediction = project.score(nodes=nodes, edges=edges, features=features)
    project.write_prediction(prediction, output, probabilities=probabilities)
    if prediction.warning:
        note(f"Warning: {prediction.warning}")
    if output:
        note(f"Wrote {counted(len(prediction.ids), 'node')} to {output}.")


def add(
    folder: Folder, nodes: Nodes = None, edges: Edges = None, features: Features = None, who: Who = None
) -> None:
    """Add new nodes and edges, without building the graph again.

    Give only the new rows, with the columns of the project's own files.
    """
    note(*Project(folder).add(nodes=nodes, edges=edges, features=features, who=who))


def rebuild(folder: Folder, who: Who = None) -> None:
    """Build the graph again with the rows that were added. It needs no files."""
    note(*Project(folder).rebuild(who=who))
