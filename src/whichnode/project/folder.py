"""The files of a project, and how they come into being whole or not at all."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.addition import Addition
from whichnode.graph.cache import Cache
from whichnode.graph.grown import Grown
from whichnode.graph.storage import load_addition, load_graph, save_addition, save_graph
from whichnode.project.log import StorageError, storing

T = TypeVar("T")

LOG, GRAPHS, HINTS, CACHE, LOCK = "project.sqlite", "graphs", "hints", "cache", "build.lock"
REPLIES = "replies"  # a language model's
WRITTEN = "written"  # in the cache: the checksums of the files that commands wrote or were told
DRAFT = "draft.sqlite"  # the log, until the project is whole
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # what a file manager leaves in an empty folder


def log_file(folder: Path) -> Path:
    if not (folder / LOG).is_file():
        raise InputError(
            f"There is no project in {folder}. Check the path, or start one with `whichnode init`."
        )
    return folder / LOG


def places(folder: Path, version: str) -> tuple[Path, Path]:
    """The folders of a graph and of its cache."""
    if not version.isalnum():
        raise StorageError(f"The log in {folder} names no graph, but {version!r}. Restore it from a copy.")
    return folder / GRAPHS / version, folder / CACHE / version


def open_graph(
    folder: Path, built: Mapping[str, Any], *added: Mapping[str, Any], base: Graph | None = None
) -> Graph:
    """From what `store_graph` gave, and what `store_addition` gave for each that came after it.

    `base` is the first of those, if it is open already.
    """
    graph = base or _opened(folder, built, load_graph)
    if not added:
        return graph
    addition = Addition.of([_opened(folder, stored, load_addition) for stored in added])
    cache = Cache(places(folder, added[-1]["graph"])[1], "".join(each["graph"] for each in (built, *added)))
    return Grown(graph, addition, graph.n_edges + sum(stored["edges"] for stored in added), cache)


def _opened(folder: Path, stored: Mapping[str, Any], load: Callable[[Path, Path, Any], T]) -> T:
    home, cache = places(folder, stored["graph"])
    try:
        if not stored["checksums"]:
            raise ValueError("files are missing or broken")
        return load(home, cache, stored["checksums"])
    except (OSError, ValueError) as error:
        raise StorageError(
            f"The graph in {home} is damaged ({error}). The answers are safe: "
            "give the graph's files again with `whichnode update`."
        ) from error


def store_graph(folder: Path, graph: Graph) -> dict[str, Any]:
    """Put a new version of the graph on the disk. It counts once the log holds what this returns."""
    if not graph.n_nodes:
        raise InputError("The graph has no nodes. Check its files.")
    if len(set(map(type, graph.ids))) > 1 and len(set(map(str, graph.ids))) < graph.n_nodes:
        raise InputError("A project keeps ids as text, and two of these read alike. Rename one of them.")
    return _store(folder, partial(save_graph, graph))


def store_addition(folder: Path, addition: Addition) -> dict[str, Any]:
    return _store(folder, partial(save_addition, addition))


def _store(folder: Path, save: Callable[[Path, Path], dict[str, int]]) -> dict[str, Any]:
    version = os.urandom(6).hex()
    home, cache = places(folder, version)
    checksums = save(home, cache)
    sync(*home.iterdir(), home, home.parent, folder)
    return {"graph": version, "checksums": checksums}


def tidy(folder: Path, named: Collection[str], current: Collection[str]) -> None:
    """Delete the graphs that the log never named, and every cache but the current graph's."""
    for part, kept in ((GRAPHS, named), (CACHE, [*current, WRITTEN])):
        for home in folder.glob(f"{part}/*"):
            if home.name not in kept:
                shutil.rmtree(home, ignore_errors=True)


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
    with closing(sqlite3.connect(folder / LOCK, timeout=0, isolation_level=None)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise
            raise InputError(
                "Another init, update or add of this project is running. Wait for it."
            ) from error
        yield


def check_free(folder: Path) -> None:
    if (folder / LOG).exists():
        raise InputError(
            f"{folder} is a project already, and was left as it is. Choose another name, "
            "or give it a new graph with `whichnode update`."
        )
    ours = {entry.name for entry in _unfinished(folder)} | {LOCK}
    if folder.is_file() or {entry.name for entry in folder.glob("*")} - ours - _LITTER:
        raise InputError(f"{folder} exists and is not an empty folder. Choose a new name for the project.")


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """The file for a new project's log. It takes its real name, which makes the folder a project, last.

    No folder is renamed, since Windows refuses that while a file in it is open.
    """
    check_free(folder)
    made = not folder.exists()
    with storing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        locked = False
        try:
            with alone(folder):
                locked = True
                check_free(folder)
                _clear(folder)
                try:
                    (folder / DRAFT).touch()
                    yield folder / DRAFT
                    (folder / DRAFT).rename(folder / LOG)
                    sync(folder, folder.resolve().parent)
                finally:
                    _clear(folder)
        finally:
            if locked and not (folder / LOG).exists():
                with suppress(OSError):
                    (folder / LOCK).unlink()
                    if made:
                        folder.rmdir()


def _unfinished(folder: Path) -> list[Path]:
    """What an init that did not end has left. The draft comes last, as it marks the rest as ours."""
    names = (GRAPHS, CACHE, f"{DRAFT}-journal", DRAFT) if (folder / DRAFT).exists() else ()
    return [folder / name for name in names if (folder / name).exists()]


def _clear(folder: Path) -> None:
    with suppress(OSError):
        for entry in _unfinished(folder):
            if entry.is_dir():
                shutil.rmtree(entry)
            else:
                entry.unlink()
