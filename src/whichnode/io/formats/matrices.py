"""Graphs and features that come as arrays: .npz, .npy, .mat, Matrix Market, or a JSON map from id to list."""

import io
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix
from whichnode.errors import InputError
from whichnode.graph.leaks import Part
from whichnode.io.arrow import Column, as_text, numbered
from whichnode.io.files import File
from whichnode.io.limits import check_limit, check_memory
from whichnode.io.table import Table, cell_text, listed

# What arrays are called, in lower case. A name that ends in _ starts those of a sparse matrix's parts.
_EDGES = ("adj_", "adj_matrix", "adjacency", "adj", "network", "a", "w", "g", "homo", "_")
_FEATURES = ("attr_", "attr_matrix", "features", "node_features", "x", "attributes", "attrb", "local_info")
LABEL_ARRAYS = ("labels", "node_labels", "y", "targets", "label", "gnd", "group")
_IDS = ("node_ids", "ids")
_OF_TWO_KINDS = {":ID": ":ID(row)", "source": ":START_ID(row)", "target": ":END_ID(column)"}


class FeatureRows(NamedTuple):
    """`ids` is None where the rows are in the nodes' order. A file `of_graph` has edges too."""

    name: str
    part: Part
    ids: Column | None = None
    labels: Column | None = None
    of_graph: bool = False

    @property
    def n_rows(self) -> int:
        return int(self.part.matrix.shape[0])


def read_market(file: File) -> dict[str, Table]:
    return _tables(file, {"adjacency": _market(file)}, first=1)


def read_archive(file: File) -> dict[str, Table]:
    return _tables(file, _arrays(file), first=0)


def read_features(source: Any) -> FeatureRows:
    """From a File, a matrix, or a mapping from id to list."""
    if isinstance(source, Mapping):
        return _of_map("the features", source)
    if not isinstance(source, File):
        return _checked("the features", source)
    if source.suffix == ".json":
        values = [value for _, value in source.json_values()]
        if len(values) != 1 or not isinstance(values[0], dict):
            raise InputError(f'{source.name} must map each id to a list, such as {{"a": [3, 17], "b": [5]}}.')
        return _of_map(source.name, values[0])
    if source.suffix not in (".npy", ".npz", ".mat", ".mtx"):
        raise InputError(
            f"{source.name}: features come as .npy, .npz, .mat, .mtx or .json. Give a table as --nodes."
        )
    arrays = {"x": _market(source)} if source.suffix == ".mtx" else _arrays(source)
    with source.parsing():
        matrix = next(iter(arrays.values())) if len(arrays) == 1 else _first(arrays, *_FEATURES, "_")
        if matrix is None:
            raise InputError(f"{source.name} must hold one matrix, and holds {listed(list(arrays))}.")
        ids, labels = _first(arrays, *_IDS), None if len(arrays) == 1 else _labels(arrays)
        part = _checked(source.name, matrix).part
        of_graph = len(arrays) > 1 and _first(arrays, *_FEATURES) is not None
        return FeatureRows(source.name, part, None if ids is None else _texts(ids), labels, of_graph)


def _checked(name: str, matrix: Any, keys: Any = None) -> FeatureRows:
    try:
        matrix = matrix.astype(np.float32) if sp.issparse(matrix) else np.asarray(matrix, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a matrix of numbers ({error!s:.80}).") from error
    matrix = matrix.reshape(-1, 1) if matrix.ndim < 2 else matrix
    check_limit("feature columns", matrix.shape[1], name)
    matrix = sp.csr_array(matrix) if sp.issparse(matrix) else matrix
    if matrix.ndim > 2 or np.isinf(matrix.data if sp.issparse(matrix) else matrix).any():
        raise InputError(f"{name} must have one row of finite numbers a node, with NaN for what is unknown.")
    return FeatureRows(name, Part("feature", matrix, keys))


def _tables(file: File, arrays: Mapping[str, Any], first: int) -> dict[str, Table]:
    """Rows are numbered from `first`, unless they have ids. A rectangular matrix links two kinds of node."""
    with file.parsing():
        if not (matrices := _edge_matrices(arrays)):
            raise InputError(
                f"{file.name} holds no graph, only {listed(list(arrays))}. It needs a matrix called "
                "adjacency, or edge_index, or a matrix from scipy.sparse.save_npz."
            )
        size, width = next(iter(matrices.values())).shape
        check_limit("nodes", max(size, width), file.name)
        check_memory(300 * size, f"Reading {file.name}")
        given = _first(arrays, *_IDS)
        ids, edges = numbered(size, first) if given is None else _texts(given), _entries(matrices)
        for end in ("source", "target"):
            edges[end] = edges[end] + first if given is None else ids.take(edges[end])
        nodes = {":ID": ids, **_node_columns(arrays, size)}
        if any(len(cells) != size for cells in nodes.values()):
            raise ValueError("its ids, text and labels must have one entry a node")
        columns = pa.table(edges).columns
        with_features = _first(arrays, *_FEATURES) is not None
    names = _OF_TWO_KINDS if size != width else {}
    node_names, edge_names = ([names.get(name, name) for name in each] for each in (nodes, edges))
    return {
        "nodes": Table(
            file.name, node_names, [*nodes.values()], rows_from=first, with_features=with_features
        ),
        "edges": Table(file.name, edge_names, columns, rows_from=first if given is None else None),
    }


def _entries(matrices: Mapping[str, Matrix]) -> dict[str, Array]:
    entries = [sp.coo_array(matrix) for matrix in matrices.values()]
    edges = {"source": np.concatenate([each.row for each in entries])}
    edges["target"] = np.concatenate([each.col for each in entries])
    if ((values := np.concatenate([each.data for each in entries], dtype=float)) != 1).any():
        edges["value" if (values < 0).any() else "weight"] = values
    if len(entries) > 1:
        edges["type"] = np.repeat(list(matrices), [each.nnz for each in entries])
    return edges


def _node_columns(arrays: Mapping[str, Any], size: int) -> dict[str, Column]:
    columns = {name: _labels(arrays) for name in [name for name in LABEL_ARRAYS if name in arrays][:1]}
    if "node_text" in arrays:
        columns["text"] = _texts(arrays["node_text"])
    if "idx_test" in arrays:
        columns["test_mask"] = pa.array(np.isin(np.arange(size), np.arange(size)[arrays["idx_test"]]))
    return columns


def _edge_matrices(arrays: Mapping[str, Any]) -> dict[str, Matrix]:
    """The adjacency matrix; or, if none is called so, each square sparse matrix as a relation."""
    if (pairs := _first(arrays, "edge_index", "edges")) is not None:
        pairs = pairs if "edge_index" in arrays or pairs.shape[1] != 2 else pairs.T
        per_node = (_first(arrays, *names) for names in (_FEATURES, LABEL_ARRAYS, _IDS))
        size = next((each.shape[0] for each in per_node if each is not None), int(pairs.max(initial=0)) + 1)
        weights = np.ravel(arrays.get("edge_weight", np.ones(pairs.shape[1])))
        return {"": sp.coo_array((weights, tuple(pairs)), shape=(size, size))}
    if (matrix := _first(arrays, *_EDGES)) is not None:
        return {"": matrix}
    others = {
        name: each
        for name, each in arrays.items()
        if name not in (*_FEATURES, *LABEL_ARRAYS) and each.ndim == 2
    }
    square = {name: each for name, each in others.items() if 1 < each.shape[0] == each.shape[1]}
    return square or {name: each for name, each in others.items() if sp.issparse(each) and len(others) == 1}


def _market(file: File) -> Matrix:
    from scipy.io import mminfo, mmread

    data = re.sub(rb"(?i)\A%+MatrixMarket", b"%%MatrixMarket", file.utf8).rstrip() + b"\n"
    with file.parsing():
        check_limit("edges", mminfo(io.BytesIO(data))[2], file.name)
        return mmread(io.BytesIO(data))


def _arrays(file: File) -> dict[str, Any]:
    """By name in lower case. Arrays of objects are pickles, which could run code, and are not loaded."""
    with file.parsing():
        if file.suffix == ".mat" or file.data.startswith(b"MATLAB"):
            return _variables(file)
        loaded = np.load(io.BytesIO(file.data), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"array": loaded}
        arrays = {}
        for name in loaded:
            with loaded.zip.open(f"{name}.npy") as member:
                if b"'|O'" in member.read(128):
                    file.notices.append(f"{file.name}: {name!r} is a pickle, and was not read.")
                else:
                    arrays[name.lower()] = loaded[name]
        return arrays


def _variables(file: File) -> dict[str, Any]:
    from scipy.io import loadmat

    if file.data.startswith(b"MATLAB 7.3"):
        raise InputError(f"{file.name} is in MATLAB's format 7.3. Save it again with the option -v7.")
    found = loadmat(io.BytesIO(file.data), simplify_cells=True)
    found |= found.pop("Problem", {})  # the SuiteSparse collection's wrapper
    for matrix in (each for each in found.values() if hasattr(each, "check_format")):
        matrix.check_format(full_check=True)
    return {name.lower(): value for name, value in found.items() if hasattr(value, "shape")}


def _first(arrays: Mapping[str, Any], *names: str) -> Any:
    for name in names:
        if name in arrays:
            return arrays[name]
        if name.endswith("_") and f"{name}shape".lstrip("_") in arrays:
            return _sparse({key.removeprefix(name): each for key, each in arrays.items()})
    return None


def _sparse(parts: Mapping[str, Array]) -> Matrix:
    shape = tuple(parts["shape"].tolist())
    check_limit("nodes", shape[0], "The matrix")
    if "row" in parts or "coords" in parts:
        places = tuple(parts.get("coords", [parts.get("row"), parts.get("col")]))
        return sp.coo_array((parts["data"], places), shape)
    form = sp.csc_array if "csc" in str(parts.get("format")) else sp.csr_array
    matrix = form((parts["data"], parts["indices"], parts["indptr"]), shape=shape)
    matrix.check_format(full_check=True)  # an index out of range would crash the compiled routines
    return matrix


def _labels(arrays: Mapping[str, Any]) -> Column | None:
    """Quantities as floats, and classes as text: −1 is no class, and a row of marks gives its columns."""
    if (labels := _first(arrays, *LABEL_ARRAYS)) is None:
        return None
    if labels.ndim == 2 and min(labels.shape) > 1:
        return as_text(["|".join(map(str, row)) for row in sp.lil_array(labels).rows])
    labels = np.ravel(labels.toarray() if sp.issparse(labels) else labels)
    if labels.dtype.kind not in "biuf":
        return _texts(labels)
    if "targets" in arrays.keys() - {"labels"} or (np.nan_to_num(labels) % 1).any():
        return pa.chunked_array([pa.array(labels, pa.float64(), from_pandas=True)])
    names = arrays["class_names"].astype(str).tolist() if "class_names" in arrays else None
    return as_text(
        [(names[int(each)] if names else str(int(each))) if each >= 0 else "" for each in labels.tolist()]
    )


def _texts(values: Array) -> Column:
    return as_text([*map(cell_text, values.astype(str) if values.dtype.kind == "S" else values)])


def _of_map(name: str, lists: Mapping[Any, Any]) -> FeatureRows:
    """Lists of one length are vectors. Otherwise each holds the numbers or names of its features."""
    from sklearn.feature_extraction import DictVectorizer

    ids = as_text([*map(cell_text, lists)])
    rows: list[Any] = [[] if row is None else row for row in lists.values()]
    try:
        if all(isinstance(row, Mapping) or not len(row) for row in rows):
            vectoriser = DictVectorizer()
            matrix = vectoriser.fit_transform([row or {} for row in rows])
            return _checked(name, matrix, vectoriser.feature_names_)._replace(ids=ids)
        lengths = np.array([len(row) for row in rows])
        flat = np.array([np.nan if value is None else value for row in rows for value in row])
        if flat.dtype.kind != "U" and (lengths == lengths[0]).all():
            return _checked(name, flat.reshape(len(rows), -1))._replace(ids=ids)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name}: each id needs a list of numbers or words ({error!s:.80}).") from error
    if flat.ndim > 1 or (flat.dtype.kind != "U" and (flat.dtype.kind != "i" or flat.min() < 0)):
        odd = int(np.argmax(lengths != np.bincount(lengths).argmax()))
        raise InputError(
            f"{name}: {ids[odd].as_py()!r} has {lengths[odd]} values, and most ids have "
            f"{np.bincount(lengths).argmax()}. Give every id as many, or list whole feature numbers from 0."
        )
    keys, columns = np.unique(flat, return_inverse=True)
    marks = np.ones(len(flat), bool), (np.repeat(np.arange(len(rows)), lengths), columns)
    return _checked(name, sp.csr_array(marks, shape=(len(rows), len(keys))), keys.tolist())._replace(ids=ids)
