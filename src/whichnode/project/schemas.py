"""A project's schema. The log holds the one that each graph was read by, and a file shows it for editing."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.io.sheets import replacing
from whichnode.project.ledger import Ledger

SCHEMA = "schema.toml"


def reading_of(graph: Graph, folder: Path, before: Mapping[str, Any]) -> dict[str, Any]:
    """What the log keeps of how a graph was read.

    For one that was not read from tables, it stays as `before`.
    """
    if not graph.recipe:
        return dict(before)
    from whichnode.io import Recipe, Schema
    from whichnode.io.schema.text import schema_text

    recipe = Recipe.of(graph)
    assert recipe is not None
    return {"schema": schema_text(Schema(**recipe.schema), folder, over=_shown(folder) or "")}


def show(folder: Path, reading: Mapping[str, Any]) -> None:
    """A file that cannot be written is no loss, since the log has the same."""
    if "schema" in reading:
        with suppress(InputError), replacing(folder / SCHEMA) as file:
            file.write(reading["schema"].encode())


def show_current(ledger: Ledger) -> None:
    """After an undo, unless the file holds changes that no update has used."""
    with ledger.reading() as state:
        reading = state.settings["reading"]
        logged = [event.details["reading"].get("schema") for event in state.graphs.values()]
    if (shown := _shown(ledger.folder)) is not None and shown in logged and shown != reading.get("schema"):
        (ledger.folder / SCHEMA).unlink()
        show(ledger.folder, reading)


def _shown(folder: Path) -> str | None:
    try:
        return (folder / SCHEMA).read_text("utf-8-sig")
    except (OSError, UnicodeError):
        return None
