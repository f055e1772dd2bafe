"""The parts of an edge table: its ends, its weight and its type, and whether its first row is a header."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from whichnode.errors import InputError
from whichnode.graph.names import ENDS, INDEX, TYPE, WEIGHT, first_named, is_id_name, name_key, words_of
from whichnode.io.arrow import Column, first_row, plain_numbers
from whichnode.io.columns.dates import is_date
from whichnode.io.numbers import is_gap
from whichnode.io.schema.mentions import Mentions
from whichnode.io.schema.words import TRAITS, is_end_name
from whichnode.io.table import Table, listed

_SAMPLE, _WIDEST = 2_000, 30
_SPANS = ("from", "start")
_NO_ENDS = ("id", "edgeid", *INDEX, *WEIGHT)
_NUMBER = re.compile(r"[-+]?([\d.,]+([eE][-+]?\d+)?|inf|nan)")
_FRACTION = re.compile(r"-?\d*+[.,]0*+\d++")
DIRECTIONS = {"directed", "undirected", "mutual"}  # what Gephi calls an edge's type


def end_columns(table: Table, given: Sequence[int | None]) -> tuple[int, int]:
    if len(table.names) < 2:
        raise InputError(
            f"{table.name} has one column, {listed(table.names)}, and an edge needs two. Separate its ends "
            "by a comma, a semicolon, a tab or a space, or name its format with --edge-format."
        )
    usual = _usual_pair(table.names)
    if not usual and list(given) == [None, None]:
        _refuse_matrix(table)
        usual = _likely_ends(table)
    spare = [at for at in dict.fromkeys([*usual, *range(len(table.names))]) if at not in given]
    first, second = (spare.pop(0) if at is None else at for at in given)
    if given[0] is not None and given[1] is None and usual and usual[1] != first:
        second = usual[1]
    return first, second


def weight_column(table: Table, free: Sequence[int], strict: bool) -> int | None:
    """Among the `free` columns. Unless `strict`, one that could be no weight only describes the edges."""
    if table.header != "none":
        at = first_named(table.names, WEIGHT)
        if at is None or at not in free:
            return None
        weights = None if strict else plain_numbers(table.columns[at], table.separator)
        return at if weights is None or (weights >= 0).all() else None
    first = next(filter(None, table.head(100).texts(2)), "") if list(free[:1]) == [2] else ""
    if not _NUMBER.fullmatch(first) or (first.isdigit() and len(first) >= 9):  # a Unix time
        return None
    if (weights := plain_numbers(table.columns[2], table.separator)) is None or not (weights <= 0).any():
        return 2
    table.notices.append(
        f"{table.name}: column 3 is not always above zero, so it was read as a value of the edges. For "
        "weights, where zero is no edge, pass --weight-column 3; for types of edge, --type-column 3."
    )
    return None


def type_column(table: Table, free: Sequence[int]) -> int | None:
    """One that is named so, or the one beside the ends if there is no header. Numbers need the word type."""
    if table.header == "none":
        at = free[0] if free and len(table.names) == 3 else None
    else:
        at = first_named(table.names, TYPE)
    if at is None or at not in free:
        return None
    types = {cell.casefold() for cell in table.array(at).unique()[:_SAMPLE].to_pylist()}
    measures = any(_NUMBER.fullmatch(each) or is_date(each) for each in types) or len(types) == _SAMPLE
    if len(types) < 2 or types <= DIRECTIONS or (measures and "type" not in name_key(table.names[at])):
        return None
    return at


def header_is_an_edge(table: Table, sides: Sequence[Mentions], node_ids: Sequence[Column]) -> bool:
    """Whether a doubtful header is the first edge. Where only a guess can tell, the table gets a notice."""
    names, ids = [side.name for side in sides], sides[0].ids
    if any(first_row(known, name) >= 0 for name in names for known in (ids, *node_ids)):
        return True
    if node_ids or _read_like_names(names, ids[:200].to_pylist()):
        return False
    # As an edge it would join two nodes that have no other, which is likely only if that is common.
    ends = np.array([side.codes for side in sides])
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
    spans_are_times = _name_things(names[:2]) and not {*keys[:2]} & {*_SPANS}
    pairs = [pair for pair in ENDS if not (pair[0] in _SPANS and spans_are_times)]
    return next(([keys.index(key) for key in pair] for pair in pairs if {*pair} <= {*keys}), [])


def _likely_ends(table: Table) -> list[int]:
    """The columns that may be ends, the likeliest first."""
    names, head = table.names[:_WIDEST], table.head(_SAMPLE)
    cells = [*map((head.headerless() if table.header == "doubtful" else head).texts, range(len(names)))]
    may_be_triples = len(names) == 3 and table.header != "named" and not _name_things(names[:2])
    if may_be_triples and _is_relation(*cells):
        return [0, 2]
    columns = [at for at, name in enumerate(names) if name_key(name) not in _NO_ENDS]
    traits = [at for at in columns if {*words_of(names[at])} & TRAITS or any(map(is_date, cells[at][:3]))]
    columns = [at for at in columns if at not in traits] if len(columns) - len(traits) > 1 else columns
    if named := _by_names(table, columns, cells):
        return named
    if amounts := [at for at in columns[:2] if at in traits and any(map(_FRACTION.fullmatch, cells[at]))]:
        raise InputError(
            f"{table.name} has no two columns of ids: {names[amounts[0]]!r} holds amounts. Add the other "
            "end, or name the ends with --source-column and --target-column."
        )
    if len(columns) > 2:
        _check_first_two(table, {at: cells[at] for at in columns})
    return columns


def _by_names(table: Table, columns: list[int], cells: Sequence[Sequence[str]]) -> list[int] | None:
    names = table.names
    if _name_things([names[at] for at in columns[:2]]):
        return columns
    ids = [at for at in columns if is_id_name(names[at])]
    if len(ids) > 2 and len({*cells[ids[0]]}) == len(cells[0]) > 1:  # the edge's own id never repeats
        ids = ids[1:]
    by_word = {word: at for at in reversed(columns) for word in words_of(names[at])}
    pairs = ([by_word[word] for word in pair] for pair in ENDS if {*pair} <= by_word.keys())
    pair = next((pair for pair in pairs if pair[0] != pair[1]), None)
    if len(ids) > 2 and not pair:
        raise _two_readings(table, ids[:2], ids[1:3])
    return ids if len(ids) == 2 and (not pair or ids == columns[:2]) else pair


def _check_first_two(table: Table, cells: dict[int, Sequence[str]]) -> None:
    """Refuse to take the first two columns for the ends if their cells suggest something else."""
    first, second, third, *_ = cells
    sets = {at: {cell for cell in column if not is_gap(cell)} for at, column in cells.items()}
    words = {at: {cell for cell in each if not _NUMBER.fullmatch(cell)} for at, each in sets.items()}
    pairs = [pair for pair in combinations(cells, 2) if words[pair[0]] & words[pair[1]]]
    numbers_the_rows = len(sets[first]) == len(cells[first]) >= 10 and sets[first] & {"0", "1"}
    overlap = len(sets[second] & sets[third]) / max(len(sets[second]), len(sets[third]), 1)
    if numbers_the_rows and not words[third] and overlap > 0.5:
        pairs.append((second, third))
    may_be_lists = (second, third) in pairs or {(first, second), (first, third)} <= {*pairs}
    if table.header == "none" and not any(words.values()) and _could_list_neighbours([*cells.values()]):
        may_be_lists |= len(cells) > 3 or table.separator == ";"
        table.notices.append(
            f"{table.name}: if each line is a node and its neighbours, pass --edge-format adjacency."
        )
    if may_be_lists and table.header != "named":
        adjacency = "; for a node and then its neighbours, --edge-format adjacency"
        raise _two_readings(table, (first, second), (second, third), adjacency)
    if pairs and (first, second) not in pairs:
        raise _two_readings(table, (first, second), pairs[0])
    if len(sets[first] | sets[second]) == 2 * len(cells[first]) >= 20:  # no two edges would meet
        raise _two_readings(table, (first, second), (second, third))


def _could_list_neighbours(columns: Sequence[Sequence[str]]) -> bool:
    """Whether each line starts with a node of its own, and goes on with others that mostly do."""
    rows, nodes = list(zip(*columns, strict=True)), {*columns[0], *columns[1]}
    later = [cell for column in columns[2:] for cell in column]
    distinct = len({*columns[0]}) == len(rows) > 2 and all(len({*row}) == len(row) for row in rows)
    return distinct and 2 * sum(cell in nodes for cell in later) >= len(later)


def _two_readings(table: Table, one: Sequence[int], other: Sequence[int], third: str = "") -> InputError:
    def reading(pair: Sequence[int]) -> str:
        source, target = (table.cell(0, at) if table.header == "none" else table.names[at] for at in pair)
        return f"{source!r} and {target!r} pass --source-column {pair[0] + 1} --target-column {pair[1] + 1}"

    return InputError(
        f"It is not clear which columns of {table.name} are the ends of the edges. For {reading(one)}; for "
        f"{reading(other)}{third}."
    )


def _name_things(names: list[str]) -> bool:
    return all(
        len(words_of(name)) == 1 and (is_end_name(name) or len(name) == 1) and not re.search(r"\d", name)
        for name in names
    )


def _is_relation(left: Sequence[str], middle: Sequence[str], right: Sequence[str]) -> bool:
    """Whether the middle column only joins the outer two, as in `ann knows bob` or `a -> b`."""
    # A third column of numbers may share values with the first by chance.
    linked = any(map(words_of, {*left} & {*right})) or not re.search(r"\w", "".join(middle))
    return linked and not {*middle} & {*left, *right} and not re.search(r"\d", "".join(middle))


def _refuse_matrix(table: Table) -> None:
    """A square table with the rows' names for a header, or with no names and only zeros and ones."""
    size, width = len(table), len(table.names)
    named = size > 2 and width == size + 1 and list(table.texts(0)) == table.names[1:]
    if named or (3 < size == width and all({*table.texts(at)} <= {"0", "1", "0.0", "1.0"} for at in (0, 1))):
        raise InputError(
            f"{table.name} looks like an adjacency matrix. Save it with one row an edge, as source,target, "
            "or pass the matrix to whichnode.Graph in Python."
        )
