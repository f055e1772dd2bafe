"""The files of a project, and how they come into being whole or not at all."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from whichnode.errors import InputError
from whichnode.graph import Graph, Id
from whichnode.graph.ids import Ids
from whichnode.graph.storage import CSR_PARTS, StoredGraph, save_graph
from whichnode.project.log import StorageError, storing

LOG, GRAPHS, CACHE = "project.sqlite", "graphs", "cache"
DRAFT = ".whichnode-draft"


def log_file(folder: Path) -> Path:
    if not (folder / LOG).is_file():
        raise InputError(
            f"There is no project in {folder}. Check the path, or start one with `whichnode init`."
        )
    return folder / LOG


def open_graph(folder: Path, version: str) -> Graph:
    try:
        if not version.isalnum():
            raise ValueError(f"no version {version!r}")
        home = folder / GRAPHS / version
        graph = StoredGraph(home, folder / CACHE / version)
        for matrix in ["adjacency"] + ["features"] * bool(graph.n_features):  # these are opened on first use
            if not (home / f"{matrix}.npy").exists():
                for part in CSR_PARTS:
                    (home / f"{matrix}.{part}.npy").stat()
    except (OSError, ValueError, KeyError, EOFError) as error:
        raise StorageError(
            f"The graph in {folder / GRAPHS} is damaged ({error}). The answers are safe: "
            "give the graph's files again with `whichnode update`."
        ) from error
    graph.ids.find = _remembering(graph.ids)  # type: ignore[method-assign,assignment]
    return graph


def _remembering(ids: Ids) -> Callable[[Id], int | None]:
    """Each new learner looks up every answered id, and a look-up on disk is a binary search."""
    search, known = ids.find, dict[Id, int | None]()

    def find(node: Id) -> int | None:
        if node not in known:
            if len(ids) / 50 < len(known) < len(ids):  # by now reading them all is cheaper
                known.update(zip(ids, range(len(ids)), strict=True))
            known[node] = search(node)
        return known[node]

    return find


def store_graph(folder: Path, graph: Graph) -> str:
    """Put a new version of the graph on the disk. It counts once the log names it."""
    if not graph.n_nodes:
        raise InputError("The graph has no nodes. Check its files.")
    if len(set(map(type, graph.ids))) > 1 and len(set(map(str, graph.ids))) < graph.n_nodes:
        raise InputError("A project keeps ids as text, and two of these read alike. Rename one of them.")
    version = os.urandom(6).hex()
    home = folder / GRAPHS / version
    save_graph(graph, home)
    sync(*home.iterdir(), home, home.parent, folder)
    return version


def drop_other_graphs(folder: Path, version: str) -> None:
    for other in [*folder.glob(f"{GRAPHS}/*"), *folder.glob(f"{CACHE}/*")]:
        if other.name != version:
            shutil.rmtree(other, ignore_errors=True)


def sync(*paths: Path) -> None:
    for path in paths:
        if path.is_file() or os.name == "posix":  # Windows cannot open a folder
            descriptor = os.open(path, os.O_RDWR if path.is_file() else os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def alone(folder: Path) -> Iterator[None]:
    """Be the only one to build a graph here. SQLite's lock is portable, and ends with the process."""
    with closing(sqlite3.connect(folder / "build.lock", 0, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            raise InputError("Another init or update of this project is running. Wait for it.") from error
        yield


def check_free(folder: Path) -> None:
    if (folder / LOG).exists():
        raise InputError(
            f"{folder} is a project already, and was left as it is. Choose another name, "
            "or give it a new graph with `whichnode update`."
        )
    ours = {DRAFT, GRAPHS, CACHE} if (folder / DRAFT).exists() else set()
    if folder.is_file() or {entry.name for entry in folder.glob("*")} - ours:
        raise InputError(f"{folder} exists and is not an empty folder. Choose a new name for the project.")


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """A hidden folder to build a project in. Its log reaches `folder` in one step, after all else."""
    check_free(folder)
    inside = folder.exists()  # an empty folder may be a mount or someone's working folder, so it stays
    site = folder / DRAFT if inside else folder.with_name(f".{folder.name}{DRAFT}")
    draft = site / "project"
    with storing(folder):
        site.mkdir(parents=True, exist_ok=True)
        with alone(site):
            try:
                check_free(folder)
                shutil.rmtree(draft, ignore_errors=True)
                draft.mkdir()
                yield draft
                if inside:
                    (draft / CACHE).mkdir(exist_ok=True)
                    for part in (GRAPHS, CACHE, LOG):
                        shutil.rmtree(folder / part, ignore_errors=True)
                        (draft / part).rename(folder / part)
                else:
                    draft.rename(folder)
                sync(folder, folder.resolve().parent)
            finally:
                shutil.rmtree(site, ignore_errors=True)
