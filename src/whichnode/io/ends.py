"""Where the ends of edges are, in a table whose header has none of the usual names or may be no header."""

import re

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph.names import (
    ENDS,
    INDEX,
    ROLES,
    THINGS,
    WEIGHT,
    is_end_name,
    is_id_name,
    is_trait_name,
    name_key,
    words_of,
)
from whichnode.io.arrow import first_row
from whichnode.io.dates import is_date
from whichnode.io.table import Column, Table, listed

_SAMPLE = 200
_SPANS = ("from", "start")
_NO_ENDS = ("id", "edgeid", *INDEX, *WEIGHT)


def end_columns(table: Table, source: str | None, target: str | None) -> tuple[int, int]:
    if len(table.names) < 2:
        raise InputError(
            f"{table.name} has one column, {listed(table.names)}, and an edge needs two. "
            "Separate its ends by a comma, a semicolon, a tab or a space."
        )
    usual = _usual_pair(table.names)
    if not (usual or source or target) and _is_matrix(table):
        raise InputError(
            f"{table.name} looks like an adjacency matrix. Save it with one row an edge, as source,target, "
            "or pass the matrix to whichnode.Graph in Python."
        )
    usual = usual or _likely_ends(table)
    given = [table.find(name) if name else None for name in (source, target)]
    spare = [at for at in dict.fromkeys([*usual, *range(len(table.names))]) if at not in given]
    first, second = (spare.pop(0) if at is None else at for at in given)
    if given[0] is not None and given[1] is None and usual[1:2] and usual[1] != first:
        second = usual[1]
    if first == second:
        raise InputError(f"The source and the target are both {table.names[first]!r}. Name two columns.")
    return first, second


def header_is_an_edge(
    table: Table, columns: tuple[int, int], ends: Array, ids: Column, node_ids: Column
) -> bool:
    """Whether a doubtful header is the first edge. Where only a guess can tell, the table gets a notice."""
    names = [table.names[at] for at in columns]
    if any(first_row(known, name) >= 0 for name in names for known in (ids, node_ids)):
        return True
    sample = ids[:_SAMPLE].to_pylist()
    if len(node_ids) or _read_like_names(names, sample):
        return False
    # As an edge it would join two nodes that have no other, which is likely only if that is common.
    lone_pairs = (np.bincount(ends.ravel())[ends] == 1).all(axis=0)
    is_edge = len(table.names) == 2 if len(table) < 20 else bool(lone_pairs.mean() > 0.05)
    read_as, flag = ("an edge", "--edge-header") if is_edge else ("a header", "--no-edge-header")
    table.notices.append(f"{table.where(-1)}: {listed(names)} was read as {read_as}. If not, pass {flag}.")
    return is_edge


def _read_like_names(names: list[str], ids: list[str]) -> bool:
    """Whether they lack the digits of every id, or have a header's word or a shared one that no id has."""
    if ids and all(re.search(r"[\d@]", node) for node in ids) and not re.search(r"[\d@]", "".join(names)):
        return True
    in_ids = {word for node in ids for word in words_of(node)}
    first, second = ({*words_of(name)} - in_ids for name in names)
    return bool(first & second) or any(map(is_end_name, first | second)) or bool(ids and not in_ids)


def _usual_pair(names: list[str]) -> list[int]:
    """In `user,friend,from,to`, the last two are the edge's time."""
    keys = [name_key(name) for name in names]
    pairs = [pair for pair in ENDS if not (pair[0] in _SPANS and _name_things(names[:2]))]
    return next(([keys.index(key) for key in pair] for pair in pairs if {*pair} <= {*keys}), [])


def _likely_ends(table: Table) -> list[int]:
    """The columns that may be ends, the likeliest first."""
    names, head = table.names, table.part(0, _SAMPLE)
    columns = [at for at, name in enumerate(names) if name_key(name) not in _NO_ENDS]
    if len(named := [at for at in columns if is_id_name(names[at])]) == 2:
        return named
    may_be_triples = len(names) == 3 and table.header != "named" and not _name_things(names[:2])
    if may_be_triples and _is_relation(head if table.header == "none" else head.headerless()):
        return [0, 2]

    def is_trait(at: int) -> bool:
        return is_trait_name(names[at]) or any(map(is_date, head.texts(at)[:3]))

    if len(columns) > 2 and len(others := [at for at in columns if not is_trait(at)]) > 1:
        columns = others
    if _name_things([names[at] for at in columns[:2]]):
        return columns
    by_word = {word: at for at in reversed(columns) for word in words_of(names[at])}
    pairs = ([by_word[word] for word in pair] for pair in ENDS if {*pair} <= by_word.keys())
    return next((pair for pair in pairs if pair[0] != pair[1]), columns)


def _name_things(names: list[str]) -> bool:
    return all(name_key(name) in (*THINGS, *ROLES) for name in names)


def _is_relation(head: Table) -> bool:
    """Whether the middle column only joins the outer two, as in `ann knows bob` or `a -> b`."""
    left, middle, right = ({*head.texts(at)} for at in range(3))
    # A third column of numbers may share values with the first by chance.
    linked = any(map(words_of, left & right)) or not re.search(r"\w", "".join(middle))
    return linked and not middle & (left | right) and not re.search(r"\d", "".join(middle))


def _is_matrix(table: Table) -> bool:
    """Whether it is square, with the rows' names for a header, or with no names and only zeros and ones."""
    size, width = len(table), len(table.names)
    if size > 2 and width == size + 1:
        return list(table.texts(0)) == table.names[1:]
    return 3 < size == width and all({*table.texts(at)} <= {"0", "1", "0.0", "1.0"} for at in (0, 1))
