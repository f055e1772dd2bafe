"""Where cases come from: users' files, and public benchmarks through their usual loaders."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.io.labels import labelling
from whichnode.simulate.case import Case
from whichnode.tasks import task_named

BENCHMARKS = {name.lower(): name for name in ("Cora", "CiteSeer", "PubMed", "Reddit", "ogbn-arxiv")}
DOWNLOADS = Path("~/.cache/whichnode")


def load_case(source: str | Path, downloads: Path = DOWNLOADS, **options: Any) -> Case:
    """A benchmark by name, or one labelled file. `options` go to `read_case`."""
    if Path(source).is_file():
        return read_case(source, **options)
    if (name := str(source).lower().replace("_", "-")) in BENCHMARKS:
        return _benchmark(name, Path(downloads).expanduser())
    raise InputError(f"{source} is neither a file nor one of the benchmarks {', '.join(BENCHMARKS)}.")


def read_case(edges: Any = None, nodes: Any = None, task: str | None = None, **options: Any) -> Case:
    """The files and options of `read_graph`. Fractions as labels mean regression, unless `task` is given."""
    from whichnode.io import read_dataset

    dataset = read_dataset(edges, nodes, **labelling(task_named(task or "classification"), []) | options)
    print(*dataset.summary.lines(), sep="\n", file=sys.stderr)
    fractions = any(isinstance(label, float) and not label.is_integer() for label in dataset.labels.values())
    task = task or ("regression" if fractions else "classification")
    files = nodes or edges or options.get("schema") or "graph"
    name = Path(files[0] if isinstance(files, list) else files).stem
    return Case.labelled(name, dataset.graph, dataset.labels, dataset.test, task, screened=True)


def _benchmark(name: str, downloads: Path) -> Case:
    """With its public test split. Every other node is in the pool: there is no validation set."""
    try:
        with redirect_stdout(sys.stderr):
            data, test = _arxiv(downloads) if name == "ogbn-arxiv" else _geometric(name, downloads)
    except ImportError as error:
        raise InputError(
            'Benchmarks by name need the gnn extra. In a clone, run: pip install ".[gnn]"'
        ) from error
    except Exception as error:  # the loaders raise whatever their HTTP client or archive reader does
        raise InputError(
            f"{name} could not be fetched into {downloads} ({error}). "
            "Check the network, or name a folder that holds it with --downloads."
        ) from error
    pool = np.setdiff1d(np.arange(data.num_nodes), test)
    return Case(name, Graph.from_pyg(data), data.y.numpy().ravel(), pool, test)


def _geometric(name: str, downloads: Path) -> tuple[Any, Array]:
    from torch_geometric.datasets import Planetoid, Reddit

    dataset = (
        Reddit(str(downloads / "Reddit")) if name == "reddit" else Planetoid(downloads, BENCHMARKS[name])
    )
    return dataset[0], np.flatnonzero(dataset[0].test_mask.numpy())


def _arxiv(downloads: Path) -> tuple[Any, Array]:
    # While it is imported, ogb asks PyPI for its newest version, unless the package for that is missing.
    sys.modules.setdefault("outdated", None)  # type: ignore[arg-type]
    import torch
    from ogb.nodeproppred import PygNodePropPredDataset
    from torch_geometric.data.data import DataEdgeAttr, DataTensorAttr
    from torch_geometric.data.storage import GlobalStorage

    # ogb reads back its own file with torch.load, which refuses classes that it was not told of.
    with torch.serialization.safe_globals([DataEdgeAttr, DataTensorAttr, GlobalStorage]):
        dataset = PygNodePropPredDataset("ogbn-arxiv", str(downloads))
    return dataset[0], dataset.get_idx_split()["test"].numpy()
