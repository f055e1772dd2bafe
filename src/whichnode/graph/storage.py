"""A graph as a folder of plain arrays and graph.json, which opens at once whatever its size."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import CSR_PARTS, Array, Matrix
from whichnode.graph import checksums, mapped
from whichnode.graph.addition import Addition
from whichnode.graph.cache import Cache
from whichnode.graph.graph import Graph
from whichnode.graph.ids import Ids
from whichnode.graph.kinds import Features, Kind
from whichnode.graph.relations import Relation
from whichnode.graph.texts import Texts

SUMMARY, RECIPE = "graph.json", "recipe."
Json = dict[str, Any]


def save_graph(graph: Graph, folder: Path, cache: Path | None = None) -> dict[str, int]:
    """Write the graph into a new folder, with its ids as text. Returns each file's checksum."""
    folder.mkdir(parents=True)
    writer = _Writer(folder)
    kinds = [writer.kind(_prefix(number), kind) for number, kind in enumerate(graph.kinds.values())]
    relations = [writer.relation(f"relation{number}.", each) for number, each in enumerate(graph.relations)]
    if graph.is_plain:
        writer.matrix("adjacency", graph.adjacency)
    for name, array in graph.recipe.items():
        writer.array(f"{RECIPE}{name}", array)
    summary = {"edges": graph.n_edges, "kinds": kinds, "relations": relations}
    (folder / SUMMARY).write_text(json.dumps(summary), "utf-8")
    return seal_graph(folder, cache)


def save_addition(addition: Addition, folder: Path, cache: Path | None = None) -> dict[str, int]:
    """In the form of a graph, whose edges may end beyond its nodes."""
    return save_graph(Graph.assembled(addition.kinds, addition.relations, None, 0, Cache()), folder, cache)


def load_addition(folder: Path, cache: Path | None, sums: Mapping[str, int]) -> Addition:
    stored = load_graph(folder, cache, sums)
    return Addition([*stored.kinds.values()], stored.relations)


def seal_graph(folder: Path, cache: Path | None = None) -> dict[str, int]:
    """The checksums of the files as they are now."""
    return {
        file.name: checksums.sealed(file, cache) for file in [folder / SUMMARY, *folder.glob("[a-z]*.npy")]
    }


def load_graph(folder: Path, cache: Path | None = None, sums: Mapping[str, int] | None = None) -> Graph:
    """Large files are mapped, and read only as far as they are used.

    A file that differs from its entry in `sums` is a ValueError. Without them, any file will do.
    """
    for name, expected in (sums or {}).items():
        checksums.verify(folder / name, expected, cache)
    sums = sums or seal_graph(folder, cache)
    reader = _Reader({name[:-4]: checksums.load(folder / name) for name in sums if name != SUMMARY})
    summary = json.loads((folder / SUMMARY).read_bytes())
    stored_kinds = summary["kinds"] if "kinds" in summary else [_kind_of_format_1(summary)]
    kinds = [reader.kind(_prefix(number), each) for number, each in enumerate(stored_kinds)]
    relations = [
        reader.relation(f"relation{at}.", each) for at, each in enumerate(summary.get("relations", []))
    ]
    plain = "adjacency.data" in reader.arrays
    adjacency = reader.matrix("adjacency", (len(kinds[0]),) * 2) if plain else None
    fingerprint = hashlib.sha256(json.dumps(sorted(sums.items())).encode()).hexdigest()
    graph = Graph.assembled(kinds, relations, adjacency, summary["edges"], Cache(cache, fingerprint))
    graph.recipe = {
        name[len(RECIPE) :]: each for name, each in reader.arrays.items() if name.startswith(RECIPE)
    }
    return graph


def _prefix(kind: int) -> str:
    return f"kind{kind}." if kind else ""


def _kind_of_format_1(summary: Json) -> Json:
    group = {"name": "features", "width": summary["features"], "scaled": summary.get("scaled", False)}
    return {"name": "node", "features": [group] if group["width"] else [], "columns": summary["columns"]}


class _Writer:
    """Each method saves arrays under a prefix, and gives what graph.json must hold to read them back."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def kind(self, prefix: str, kind: Kind) -> Json:
        ids = list(kind.ids.texts)
        self.array(f"{prefix}ids.order", np.array(sorted(range(len(ids)), key=ids.__getitem__), np.int64))
        self.texts(f"{prefix}ids", ids)
        groups = []
        for number, (name, (matrix, scaled)) in enumerate(kind.features.items()):
            self.matrix(f"{prefix}features{number or ''}", matrix)
            groups.append({"name": name, "width": matrix.shape[1], "scaled": scaled})
        return {"name": kind.name, "features": groups, "columns": self.columns(prefix, kind.columns)}

    def relation(self, prefix: str, relation: Relation) -> Json:
        self.array(f"{prefix}ends", relation.ends.astype(np.int32, copy=False))
        if relation.weights is not None:
            self.array(f"{prefix}weights", relation.weights)
        for number, values in enumerate(relation.values.values()):
            self.array(f"{prefix}values{number}", values)
        return {
            **{name: getattr(relation, name) for name in ("name", "source", "target", "directed")},
            "values": list(relation.values),
            "times": list(relation.times),
            "columns": self.columns(prefix, relation.columns),
        }

    def columns(self, prefix: str, columns: Mapping[str, Sequence[str]]) -> list[str]:
        for number, column in enumerate(columns.values()):
            self.texts(f"{prefix}column{number}", column)
        return list(columns)

    def texts(self, name: str, strings: Sequence[str]) -> None:
        packed = strings if isinstance(strings, Texts) else Texts.pack(strings)
        self.array(f"{name}.utf8", packed.utf8)
        self.array(f"{name}.offsets", packed.offsets)

    def matrix(self, name: str, matrix: Matrix) -> None:
        if sp.issparse(matrix):
            for part in CSR_PARTS:
                self.array(f"{name}.{part}", getattr(matrix, part))
        else:
            self.array(name, matrix)

    def array(self, name: str, array: Array) -> None:
        mapped.save(self._folder / f"{name}.npy", array)


class _Reader:
    def __init__(self, arrays: dict[str, Array]) -> None:
        self.arrays = arrays

    def kind(self, prefix: str, stored: Json) -> Kind:
        ids = Ids(self.texts(f"{prefix}ids"), self.arrays[f"{prefix}ids.order"])
        features = {
            group["name"]: Features(
                self.matrix(f"{prefix}features{number or ''}", (len(ids), group["width"])), group["scaled"]
            )
            for number, group in enumerate(stored["features"])
        }
        return Kind(stored["name"], ids, features, self.columns(prefix, stored["columns"]))

    def relation(self, prefix: str, stored: Json) -> Relation:
        arrays: Json = {
            "ends": self.arrays[f"{prefix}ends"],
            "weights": self.arrays.get(f"{prefix}weights"),
            "values": {name: self.arrays[f"{prefix}values{at}"] for at, name in enumerate(stored["values"])},
            "columns": self.columns(prefix, stored["columns"]),
        }
        return Relation(**stored | arrays)

    def columns(self, prefix: str, names: list[str]) -> dict[str, Texts]:
        return {name: self.texts(f"{prefix}column{number}") for number, name in enumerate(names)}

    def texts(self, name: str) -> Texts:
        return Texts(self.arrays[f"{name}.utf8"], self.arrays[f"{name}.offsets"])

    def matrix(self, name: str, shape: tuple[int, int]) -> Matrix:
        if name in self.arrays:
            return self.arrays[name]
        return sp.csr_array(tuple(self.arrays[f"{name}.{part}"] for part in CSR_PARTS), shape=shape)
