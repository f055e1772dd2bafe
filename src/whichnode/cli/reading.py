"""The options that say how to read a graph's files, which `init` and `update` share."""

import csv
import inspect
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

Command = TypeVar("Command", bound=Callable[..., None])


def _files(help: str) -> Any:
    return typer.Option(metavar="FILE", help=f"{help} May be given several times.")


Edges = Annotated[
    list[str] | None, _files("An edge table, a graph's file, or a folder or zip file of parts.")
]
Nodes = Annotated[list[str] | None, _files("A node table; KIND=FILE names its kind.")]
Features = Annotated[list[str] | None, _files("An .npy or .npz file, or a JSON map of id to features.")]

# Keywords of whichnode.io.read_dataset: (what stands after the flag, help).
OPTIONS = {
    "schema": ("FILE", "A schema that says which tables hold which nodes and edges."),
    "database": ("URL", "A database to read by its foreign keys, such as sqlite:///shop.db."),
    "label_kind": ("KIND", "The kind of node that gets labels; the first by default."),
    "label_column": ("NAME", "The node column that holds labels you already have."),
    "unlabelled": ("A,B", "Values among the labels that mean no label."),
    "id_column": ("NAME", "The node column that holds the ids."),
    "source_column": ("NAME", "The edge column for one end."),
    "target_column": ("NAME", "The edge column for the other end."),
    "weight_column": ("NAME", "The edge column that holds weights, or none."),
    "type_column": ("NAME", "The edge column that splits the table into relations, or none."),
    "kinds": ("A,B", "The kinds of node at the two ends of the edges, or one for both."),
    "directed": ("--directed/--undirected", "Whether edges within one kind have a direction."),
    "link_columns": ("A,B", "Node columns that name other nodes; COLUMN=KIND names their kind."),
    "list_separator": ("MARK", "What stands between several ids in one cell, or none."),
    "ignore_columns": ("A,B", "Columns to leave out."),
    "keep_columns": ("A,B", "Node columns to use although they look like labels or a drawing."),
    "text_columns": ("A,B", "Node columns to read as text."),
    "category_columns": ("A,B", "Node columns to read as categories."),
    "text_model": ("NAME", "The sentence encoder for text: default, none, a folder or a model's name."),
    "text_budget": ("K", "With more tokens of text than this, a sample is encoded. 750000 by default."),
    "neighbours": ("K", "With no edges, how many similar nodes to link each one to."),
    "day_first": ("--day-first/--month-first", "How to read 01/02/2024, where the column does not show it."),
    "edge_header": ("--edge-header/--no-edge-header", "Whether the edge table has a header."),
    "node_header": ("--node-header/--no-node-header", "Whether the node table has a header."),
    "edge_sheet": ("NAME", "The workbook's sheet of edges."),
    "node_sheet": ("NAME", "The workbook's sheet of nodes."),
    "edge_format": ("NAME", "Such as adjacency, sif or table, where the file does not show it."),
    "encoding": ("NAME", "The text encoding, such as cp1252."),
}


def with_reading_options(command: Command) -> Command:
    """Show Typer the OPTIONS in place of the command's `**reading`."""
    *own, _ = inspect.signature(command).parameters.values()
    for name, (shape, help) in OPTIONS.items():
        kind: Any = (bool if "/" in shape else int if shape == "K" else str) | None
        option = typer.Option(shape, help=help) if "/" in shape else typer.Option(metavar=shape, help=help)
        own.append(
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
            )
        )
    command.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
    return command


def given(reading: dict[str, Any]) -> dict[str, Any]:
    return {
        name: split(value) if OPTIONS[name][0] == "A,B" else value
        for name, value in reading.items()
        if value is not None
    }


def split(names: str) -> list[str]:
    """Names between commas. One that holds a comma is written in double quotes."""
    return [
        name.strip()
        for name in next(csv.reader([" ".join(names.split())], skipinitialspace=True))
        if name.strip()
    ]
