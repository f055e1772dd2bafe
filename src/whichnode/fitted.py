"""Fitted objects as JSON and plain arrays, so that reading them back runs no code of the file's choosing."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

from whichnode.arrays import Array

T = TypeVar("T", bound=type)

_TYPES: dict[str, type] = {}


def storable(cls: T) -> T:
    """Marks a dataclass whose fields are arrays, JSON values or other such dataclasses."""
    _TYPES[cls.__name__] = cls
    return cls


def flattened(value: Any, arrays: dict[str, Array]) -> Any:
    """The value as JSON. Its arrays are added to `arrays`, and named in their place."""
    if isinstance(value, np.ndarray):
        arrays[name := f"part{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, np.generic):
        return value.item()
    if is_dataclass(value) and type(value) in _TYPES.values():
        parts = {field.name: flattened(getattr(value, field.name), arrays) for field in fields(value)}
        return {"type": type(value).__name__, "fields": parts}
    if isinstance(value, Mapping):
        return {"mapping": {key: flattened(each, arrays) for key, each in value.items()}}
    if isinstance(value, list | tuple):
        return [flattened(each, arrays) for each in value]
    return value


def restored(stored: Any, arrays: Mapping[str, Array]) -> Any:
    """What `flattened` was given, with lists for tuples. The modules of its types must have been imported."""
    if isinstance(stored, list):
        return [restored(each, arrays) for each in stored]
    if not isinstance(stored, dict):
        return stored
    if "array" in stored:
        return arrays[stored["array"]]
    if "mapping" in stored:
        return {key: restored(each, arrays) for key, each in stored["mapping"].items()}
    return _TYPES[stored["type"]](**restored({"mapping": stored["fields"]}, arrays))


def packed(value: Any) -> dict[str, Array]:
    """The value as named arrays alone, as a cache takes it."""
    arrays: dict[str, Array] = {}
    summary = json.dumps(flattened(value, arrays))
    return arrays | {"summary": np.frombuffer(summary.encode(), np.uint8)}


def unpacked(arrays: Mapping[str, Array]) -> Any:
    return restored(json.loads(arrays["summary"].tobytes()), arrays)
