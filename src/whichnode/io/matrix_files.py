"""Graphs and features that come as arrays: .npz, .npy, or a JSON map from id to a list."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, Sparse
from whichnode.errors import InputError
from whichnode.graph.leaks import Part, Screen, kept_columns
from whichnode.graph.matrices import feature_matrix
from whichnode.io.arrow import as_text, positions_in
from whichnode.io.features import Block, in_rows
from whichnode.io.files import File, is_location
from whichnode.io.limits import check_limit, check_memory
from whichnode.io.summary import Summary
from whichnode.io.table import Column, counted, listed


@dataclass
class Archive:
    """A graph from an .npz file. `labels` and `test` are by position."""

    adjacency: Sparse
    features: Matrix | None
    ids: Column | None
    text: Column | None
    labels: dict[int, Any]
    test: Array | None


@dataclass
class FeatureRows:
    """`ids` is None where the rows are in the nodes' order, and `keys` where the columns have no names."""

    name: str
    matrix: Matrix
    ids: Column | None = None
    keys: Sequence[Any] | None = None

    def blocks(self, node_ids: Column, in_order: int, screen: Screen, summary: Summary) -> list[Block]:
        """The rows in the order of `node_ids`, of which rows without ids describe the first `in_order`."""
        count = self.matrix.shape[0]
        if self.ids is None and count != in_order:
            raise InputError(
                f"{self.name} has {counted(count, 'row')} for {counted(in_order, 'node')}. "
                "Give one row a node, in the nodes' order."
            )
        positions = np.arange(count) if self.ids is None else positions_in(node_ids, self.ids)
        if self.ids is not None and (strangers := int(np.count_nonzero(positions < 0))):
            example = f"in {self.name}, such as {self.ids[int(positions.argmin())].as_py()!r},"
            if 2 * (count - strangers) < min(count, len(node_ids)):
                raise InputError(f"Most ids {example} are no nodes. Use ids like {node_ids[0].as_py()!r}.")
            summary.notices.append(f"{counted(strangers, 'id')} {example} not among the nodes: left out.")
        try:
            matrix = feature_matrix(self.matrix, count)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from error
        if matrix is None:
            return []
        check_limit("feature columns", matrix.shape[1], self.name)
        if sp.issparse(matrix):
            part = _used_columns(matrix, self.keys)
            matrix = part.matrix
        else:  # the screen must see the gaps, which `matrix` has filled
            part = Part("feature", np.asarray(self.matrix, np.float32).reshape(matrix.shape))
        matrix = kept_columns(matrix, *screen.sift([part], positions))
        width = counted(matrix.shape[1], "sparse column" if sp.issparse(matrix) else "dense column")
        summary.roles[f"Features: {self.name}, {width}"] = {}
        return [Block(in_rows(matrix, positions, len(node_ids)))]


def read_archive(file: File) -> Archive:
    arrays = _arrays(file)
    try:
        features = _matrix(arrays, "attr_", "attr_matrix", "features", "node_features", "x")
        adjacency = _matrix(arrays, "adj_", "adj_matrix", "adjacency", "adj")
        adjacency = _matrix(arrays, "") if adjacency is None else adjacency
        labels = _first(arrays, "labels", "node_labels", "y", "targets")
        if adjacency is None and (pairs := _first(arrays, "edge_index", "edges")) is not None:
            pairs = pairs if "edge_index" in arrays or pairs.shape[1] != 2 else pairs.T
            size = next(
                (each.shape[0] for each in (features, labels) if each is not None), int(pairs.max()) + 1
            )
            check_limit("nodes", size, file.name)
            adjacency = sp.csr_array((np.ones(pairs.shape[1], bool), tuple(pairs)), shape=(size, size))
        if adjacency is None:
            raise InputError(
                f"{file.name} holds no graph, only {listed(list(arrays))}. It needs adj_data, adj_indices, "
                "adj_indptr and adj_shape, or edge_index, or a matrix from scipy.sparse.save_npz."
            )
        size = adjacency.shape[0]
        ids, text = (_first(arrays, *names) for names in (("node_ids", "ids"), ("node_text",)))
        if any(each is not None and len(each) != size for each in (ids, text, labels)):
            raise ValueError("its ids, text and labels must have one entry a node")
        test = np.arange(size)[arrays["idx_test"]] if "idx_test" in arrays else None
        ids, text = (None if each is None else as_text(pa.array(each.tolist())) for each in (ids, text))
        return Archive(adjacency, features, ids, text, _labels(arrays, labels), test)
    except InputError:
        raise
    except (KeyError, ValueError, TypeError, IndexError) as error:
        raise file.damaged(error) from error


def read_feature_rows(source: Any, encoding: str | None = None) -> FeatureRows:
    """Features from a path, a matrix, or a mapping from id to list."""
    if not is_location(source):
        if isinstance(source, Mapping):
            return _from_map("the features", source)
        return FeatureRows("the features", source if sp.issparse(source) else np.asarray(source))
    file = File(source, encoding)
    if file.format == ".json":
        values = [value for _, value in file.json_values()]
        if len(values) != 1 or not isinstance(values[0], dict):
            raise InputError(f'{file.name} must map each id to a list, such as {{"a": [3, 17], "b": [5]}}.')
        return _from_map(file.name, values[0])
    if file.format not in (".npy", ".npz"):
        raise InputError(f"{file.name}: features come as .npy, .npz or .json. Give a table as --nodes.")
    arrays = _arrays(file)
    try:
        matrix = next(iter(arrays.values())) if len(arrays) == 1 else _matrix(arrays, "", "features", "x")
    except (KeyError, ValueError, TypeError) as error:
        raise file.damaged(error) from error
    if matrix is None or not matrix.ndim:
        raise InputError(f"{file.name} must hold one matrix, and holds {listed(list(arrays))}.")
    return FeatureRows(file.name, matrix)


def _used_columns(matrix: Sparse, keys: Sequence[Any] | None) -> Part:
    """Later work follows the width, so a matrix whose columns are mostly empty loses those."""
    used = np.flatnonzero(np.bincount(matrix.indices)).tolist()
    if 2 * len(used) >= matrix.shape[1]:
        return Part("feature", matrix, keys)
    return Part("feature", matrix[:, used], used if keys is None else [keys[at] for at in used])


def _arrays(file: File) -> dict[str, Array]:
    """The file's arrays. Those of Python objects are pickles, which could run code, and are never loaded."""
    try:
        if not file.data.startswith(b"PK"):
            return {"": np.lib.format.read_array(io.BytesIO(file.data), allow_pickle=False)}
        arrays = {}
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            check_memory(2 * sum(member.file_size for member in archive.infolist()), f"Reading {file.name}")
            for member in archive.namelist():
                with archive.open(member) as stream:
                    if b"'|O'" in stream.peek(128)[:128]:  # type: ignore[attr-defined]
                        file.notices.append(f"{file.name}: {member[:-4]!r} is a pickle, and was not read.")
                    else:
                        arrays[member.removesuffix(".npy")] = np.lib.format.read_array(
                            stream, allow_pickle=False
                        )
        return arrays
    except InputError:
        raise
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise file.damaged(error) from error


def _first(arrays: Mapping[str, Array], *names: str) -> Any:
    return next((arrays[name] for name in names if name in arrays), None)


def _matrix(arrays: Mapping[str, Array], prefix: str, *dense_names: str) -> Matrix | None:
    if f"{prefix}shape" not in arrays:
        return _first(arrays, *dense_names)
    shape, values = tuple(arrays[f"{prefix}shape"].tolist()), arrays[f"{prefix}data"]
    check_limit("nodes", shape[0], "The matrix")
    if f"{prefix}row" in arrays:
        return sp.csr_array((values, (arrays[f"{prefix}row"], arrays[f"{prefix}col"])), shape=shape)
    form = sp.csc_array if "csc" in str(arrays.get("format")) else sp.csr_array
    matrix = form((values, arrays[f"{prefix}indices"], arrays[f"{prefix}indptr"]), shape=shape)
    matrix.check_format(full_check=True)  # an index out of range would crash the compiled routines
    return matrix.tocsr()


def _labels(arrays: Mapping[str, Array], labels: Array | None) -> dict[int, Any]:
    """Classes as text, with −1 for unknown; quantities as floats, with NaN."""
    if labels is None:
        return {}
    values = labels.reshape(len(labels)).tolist()
    if labels is arrays.get("targets") or (labels.dtype.kind == "f" and (np.nan_to_num(labels) % 1).any()):
        return {at: float(value) for at, value in enumerate(values) if value == value}
    if labels.dtype.kind in "US":
        return {at: value for at, value in enumerate(labels.astype(str).tolist()) if value}
    names = arrays["class_names"].astype(str).tolist() if "class_names" in arrays else None
    return {
        at: names[int(value)] if names else str(int(value)) for at, value in enumerate(values) if value >= 0
    }


def _from_map(name: str, lists: Mapping[Any, Any]) -> FeatureRows:
    """Lists of one length are vectors. Otherwise each holds the numbers or names of its features."""
    from sklearn.feature_extraction import DictVectorizer

    ids = as_text([str(node) for node in lists])
    rows: list[Any] = [[] if row is None else row for row in lists.values()]
    try:
        if all(isinstance(row, Mapping) or not len(row) for row in rows):
            vectoriser = DictVectorizer()
            matrix = sp.csr_array(vectoriser.fit_transform([row or {} for row in rows]))
            return FeatureRows(name, matrix, ids, vectoriser.feature_names_)
        lengths = np.array([len(row) for row in rows])
        flat = np.array([np.nan if value is None else value for row in rows for value in row])
        if flat.dtype.kind != "U" and (lengths == lengths[0]).all():
            return FeatureRows(name, flat.reshape(len(rows), -1).astype(np.float32), ids)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: each id needs a list of numbers or words ({error!s:.80}).") from error
    if flat.dtype.kind != "U" and (flat.dtype.kind != "i" or flat.min() < 0):
        odd = int(np.argmax(lengths != np.bincount(lengths).argmax()))
        raise InputError(
            f"{name}: {ids[odd].as_py()!r} has {lengths[odd]} values, and most ids have "
            f"{np.bincount(lengths).argmax()}. Give every id as many, or list whole feature numbers from 0."
        )
    keys, columns = np.unique(flat, return_inverse=True)
    marks = np.ones(len(flat), bool), (np.repeat(np.arange(len(rows)), lengths), columns)
    return FeatureRows(name, sp.csr_array(marks, shape=(len(rows), len(keys))), ids, keys.tolist())
