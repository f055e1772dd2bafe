"""A project's schema. The log holds the one that each graph was read by, and a file shows it for editing."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.io.sheets import replacing
from whichnode.project.ledger import Ledger

if TYPE_CHECKING:
    from whichnode.io import Schema

SCHEMA = "schema.toml"


def reading_of(graph: Graph, folder: Path, before: Mapping[str, Any]) -> dict[str, Any]:
    """What the log keeps of how a graph was read; as `before` for one that came from no tables."""
    if (schema := schema_of(graph)) is None:
        return dict(before)
    from whichnode.io.schema.text import schema_text

    return {"schema": schema_text(schema, folder, over=_shown(folder) or "")}


def schema_of(graph: Graph) -> "Schema | None":
    if not graph.recipe:
        return None
    from whichnode.io import Recipe, Schema

    recipe = Recipe.of(graph)
    return None if recipe is None else Schema(**recipe.schema)


def for_update(
    folder: Path, reading: Mapping[str, Any], old: Graph | None, arguments: dict[str, Any]
) -> tuple["Schema", dict[str, Any]]:
    """The schema that the old graph was read by, and the arguments of `read_dataset` for the new one."""
    from whichnode.io import Schema
    from whichnode.io.building.earlier import outline
    from whichnode.io.schema.text import parse_schema

    if "schema" in reading:
        last, options = parse_schema(reading["schema"], folder, "The project's schema"), {}
    else:  # a Graph from Python, or a project of format 1, which kept its options
        options = dict(reading)
        last = outline(old, options.pop("files", ("edges", "nodes")))
        if "nodes" in reading.get("files", ()):  # its text was read as words, and stays so until asked
            options["text_model"] = options.get("text_model") or "none"
    if arguments.get("schema"):
        return last, arguments
    if arguments.get("database") and not last.database:
        return last, arguments | {"schema": Schema()}
    edited = "schema" in reading and (folder / SCHEMA).is_file()
    return last, options | arguments | {"schema": folder / SCHEMA if edited else last}


def show(folder: Path, reading: Mapping[str, Any]) -> None:
    """A file that cannot be written is no loss, since the log has the same."""
    with suppress(InputError, OSError):
        if "schema" not in reading:
            (folder / SCHEMA).unlink(missing_ok=True)
            return
        with replacing(folder / SCHEMA) as file:
            file.write(reading["schema"].encode())


def show_current(ledger: Ledger) -> None:
    """After an undo, unless the file holds changes that no update has used."""
    with ledger.reading() as state:
        reading = state.settings["reading"]
        logged = [event.details["reading"].get("schema") for event in state.graphs.values()]
    if (shown := _shown(ledger.folder)) is not None and shown in logged and shown != reading.get("schema"):
        show(ledger.folder, reading)


def _shown(folder: Path) -> str | None:
    try:
        return (folder / SCHEMA).read_text("utf-8-sig")
    except (OSError, UnicodeError):
        return None
