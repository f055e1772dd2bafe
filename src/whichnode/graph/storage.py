"""A graph as a folder of plain arrays, which opens at once whatever its size."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from whichnode.arrays import Array, Matrix, Sparse
from whichnode.graph import checksums
from whichnode.graph.cache import Cache
from whichnode.graph.graph import Graph
from whichnode.graph.ids import Ids
from whichnode.graph.texts import Texts

CSR_PARTS = ("data", "indices", "indptr")


def save_graph(graph: Graph, folder: Path, cache: Path | None = None) -> dict[str, int]:
    """Write the graph into a new folder, with its ids as text. Returns each file's checksum."""
    ids = [str(node) for node in graph.ids]
    arrays = {"ids.order": np.array(sorted(range(len(ids)), key=ids.__getitem__), np.int64)}
    texts = {"ids": ids} | {f"column{number}": text for number, text in enumerate(graph.columns.values())}
    for name, strings in texts.items():
        packed = strings if isinstance(strings, Texts) else Texts.pack(strings)
        arrays |= {f"{name}.utf8": packed.utf8, f"{name}.offsets": packed.offsets}
    for name, matrix in {"adjacency": graph.adjacency, "features": graph.features}.items():
        if isinstance(matrix, np.ndarray):
            arrays[name] = matrix
        elif matrix is not None:
            arrays |= {f"{name}.{part}": getattr(matrix, part) for part in CSR_PARTS}
    folder.mkdir(parents=True)
    for name, array in arrays.items():
        np.save(folder / f"{name}.npy", array, allow_pickle=False)
    sizes = {"nodes": graph.n_nodes, "edges": graph.n_edges, "features": graph.n_features}
    (folder / "graph.json").write_text(
        json.dumps(sizes | {"columns": list(graph.columns), "scaled": graph.scaled}), "utf-8"
    )
    files = ["graph.json", *(f"{name}.npy" for name in arrays)]
    return {name: checksums.sealed(folder / name, cache) for name in files}


class StoredGraph(Graph):
    """A graph that `save_graph` wrote. Its large files are mapped, and read only as far as they are used.

    A file that differs from its entry in `sums` is a ValueError. Without them, any file will do.
    """

    def __init__(
        self, folder: Path, cache: Path | None = None, sums: Mapping[str, int] | None = None
    ) -> None:
        if sums is None:
            files = [folder / "graph.json", *folder.glob("[a-z]*.npy")]
            sums = {file.name: checksums.sealed(file, cache) for file in files}
        else:
            for name, expected in sums.items():
                checksums.verify(folder / name, expected, cache)
        self.checksums = dict(sums)
        summary = json.loads((folder / "graph.json").read_bytes())
        self.n_nodes, self.n_edges, self.n_features = (summary[key] for key in ("nodes", "edges", "features"))
        self._arrays = {name[:-4]: checksums.load(folder / name) for name in sums if name.endswith(".npy")}
        self.scaled = summary.get("scaled", False)
        self.ids = Ids(self._texts("ids"), self._arrays["ids.order"])
        self.columns = {
            name: self._texts(f"column{number}") for number, name in enumerate(summary["columns"])
        }
        self.cache = Cache(cache, hashlib.sha256(json.dumps(sorted(sums.items())).encode()).hexdigest())

    @property
    def adjacency(self) -> Sparse:
        return self._matrix("adjacency", self.n_nodes)

    @property
    def csr(self) -> tuple[Array, ...]:
        return self._parts("adjacency")

    @property
    def features(self) -> Matrix | None:
        return self._matrix("features", self.n_features) if self.n_features else None

    def _texts(self, name: str) -> Texts:
        return Texts(self._arrays[f"{name}.utf8"], self._arrays[f"{name}.offsets"])

    def _parts(self, name: str) -> tuple[Array, ...]:
        return tuple(self._arrays[f"{name}.{part}"] for part in CSR_PARTS)

    def _matrix(self, name: str, width: int) -> Matrix:
        def assemble() -> Sparse:
            from scipy.sparse import csr_array

            return csr_array(self._parts(name), shape=(self.n_nodes, width))

        return self._arrays[name] if name in self._arrays else self.cache.get(name, assemble)
