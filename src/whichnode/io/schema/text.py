"""A schema as a TOML file, which names its files relative to itself."""

import os
import tomllib
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError

from whichnode.errors import InputError
from whichnode.io.files import File, Location, expanded_home
from whichnode.io.schema.model import EdgeSchema, End, NodeSchema, Schema

_PREFACE = """\
# How this graph is read. After a change here, run `whichnode update` with no files.
# Paths are relative to this file. What is left out is inferred; docs/schema.md lists the keys.

"""


def load_schema(location: Location) -> Schema:
    file = File(location)
    return parse_schema(file.text, file.path.parent, file.name)


def parse_schema(text: str, folder: Path, name: str) -> Schema:
    try:
        schema = Schema.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{name} is not valid TOML ({error}). Put names in double quotes, and write / for \\ in a path."
        ) from None
    except ValidationError as error:
        raise InputError(f"{name}: {_explained(error.errors()[0])}") from None
    return _moved(schema, lambda path: path if "://" in path else str(folder / expanded_home(path)), True)


def anchored(schema: Schema) -> Schema:
    """With absolute paths and no password, so that it may be kept."""

    def absolute(name: str) -> str:
        path = expanded_home(name).absolute()  # a link is kept, since it may point to tomorrow's file
        return str(path.resolve() if path.is_dir() else path.parent.resolve() / path.name)

    return _moved(schema, absolute)


def schema_text(schema: Schema, folder: Path, over: str = "") -> str:
    """Of an `anchored` schema, for a file in this folder. The comments of the text `over` stay."""

    def relative(path: str) -> str:
        with suppress(ValueError):  # on another drive
            path = os.path.relpath(path, folder.resolve())
        return Path(path).as_posix()

    plain = _moved(schema, relative).plain()
    for entry in plain.get("edges", {}).values():
        entry |= {side: _inline(entry[side]) for side in ("source", "target") if side in entry}
    for links in (entry.get("links", {}) for entry in plain.get("nodes", {}).values()):
        links |= {
            name: to["kind"] if [*to] == ["kind"] and isinstance(to["kind"], str) else _inline(to)
            for name, to in links.items()
        }
    with suppress(ValueError, tomlkit.exceptions.TOMLKitError):
        # Someone's own layout may have no room for a new key, so the result is checked.
        if over and tomllib.loads(text := tomlkit.dumps(_changed(tomlkit.parse(over), plain))) == plain:
            return text
    return _PREFACE + tomlkit.dumps(plain)


def _changed(document: Any, plain: dict[str, Any]) -> Any:
    for key in [key for key in document if key not in plain]:
        del document[key]
    for key, value in plain.items():
        if isinstance(value, dict) and isinstance(document.get(key), dict):
            _changed(document[key], value)
        elif document.get(key) != value:
            document[key] = value
    return document


def _moved(schema: Schema, move: Callable[[str], str], with_password: bool = False) -> Schema:
    schema = schema.with_paths(move)
    if schema.database and (schema.database.startswith("sqlite") or not with_password):
        from whichnode.io.formats.database import without_password

        schema.database = without_password(schema.database, move)
    return schema


def _inline(keys: dict[str, Any]) -> Any:
    table = tomlkit.inline_table()
    table.update(keys)
    return table


def _explained(error: Any) -> str:
    """Without the value, which could be a password."""
    *above, key = [part for part in error["loc"] if isinstance(part, str)]
    place = f" under [{'.'.join(above)}]" if above else ""
    if error["type"] == "model_type":
        example = (
            '{ column = "a", kind = "paper" }'
            if key in ("source", "target")
            else f"[{above[0]}.NAME], with its keys below"
        )
        return f"{key}{place} is no table. Write it like {example}."
    if error["type"] != "extra_forbidden":
        return f"{key}{place} is wrong: {error['msg'].replace('Input', 'it')}."
    owner = (
        Schema if not above else End if len(above) > 2 else NodeSchema if above[0] == "nodes" else EdgeSchema
    )
    close = get_close_matches(key, owner.model_fields, 1)
    remedy = f"Is it {close[0]}?" if close else f"Choose from {', '.join(owner.model_fields)}."
    return f"there is no key {key!r}{place}. {remedy}"
