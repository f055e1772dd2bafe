"""A kind's features and readable columns, from its table and its feature files."""

from collections.abc import Mapping

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix
from whichnode.errors import InputError
from whichnode.graph import Features
from whichnode.graph.leaks import Part, coded_numbers
from whichnode.io.arrow import Column
from whichnode.io.building.leaks import Sieve, coded_cells
from whichnode.io.building.meaning import add_sentences
from whichnode.io.building.nodes import SHOWN, told_roles
from whichnode.io.building.roster import Roster
from whichnode.io.columns.encoders import Vector
from whichnode.io.columns.featuriser import Featuriser
from whichnode.io.columns.reading import (
    CATEGORIES,
    CONSTANT,
    DATES,
    IDENTIFIER,
    NUMBERS,
    TEXT,
    Reading,
    Style,
    read_column,
)
from whichnode.io.formats.matrices import FeatureRows
from whichnode.io.limits import check_memory
from whichnode.io.schema.model import NodeSchema, Schema
from whichnode.io.table import Table, counted, listed
from whichnode.progress import track

MOST_READABLE, MOST_LISTED = 20, 50


def table_features(
    table: Table,
    entry: NodeSchema,
    schema: Schema,
    roles: dict[int, str],
    sieve: Sieve,
    earlier: Featuriser | None,
) -> tuple[Featuriser, dict[str, Features]]:
    """Fills in the `roles` of the other columns, and writes what they hold into the entry."""
    told = told_roles(table, entry.columns)
    free = [at for at in range(len(table.names)) if at not in roles]
    check_memory(12 * len(table) * len(free), f"Reading the columns of {table.name}")
    readings = {at: Reading(Style(SHOWN)) for at, role in roles.items() if role == SHOWN}
    for at in track(free, "Reading columns"):
        kind = NUMBERS if told.get(at) == "times" else told.get(at)
        readings[at] = read_column(table, at, Style(kind, schema.day_first))
    roles |= {at: style.kind or "" for at, (style, _) in readings.items()}
    stays = {} if sieve.is_idle else _screened(table, readings, roles, sieve)

    named = {table.names[at]: reading for at, reading in readings.items()}
    featuriser, values = Featuriser.fit(named, stays), {name: each.values for name, each in named.items()}
    add_sentences(featuriser, values, schema, earlier, table.notices)
    measures = [at for at in readings if roles[at] in (NUMBERS, DATES)]
    roles |= {at: CONSTANT for at in measures if table.names[at] not in featuriser.styles}
    if gaps := [table.names[at] for at in measures if np.isnan(readings[at].values).any()]:
        table.notices.append(f"Gaps in {listed(gaps)} were filled in.")
    used = [at for at in free if table.names[at] in featuriser.styles] if len(free) <= MOST_LISTED else []
    entry.describe({table.names[at]: role for at, role in ({at: roles[at] for at in used} | told).items()})
    return featuriser, featuriser.encoded(values)


def _screened(
    table: Table, readings: dict[int, Reading], roles: dict[int, str], sieve: Sieve
) -> dict[str, Array]:
    """Removes the readings that give the labels away. For each other, whether each of its numbers stays."""
    parts = {at: _as_part(table, at, reading) for at, reading in readings.items()}
    stays = dict(zip(parts, sieve([*parts.values()], np.arange(len(table))), strict=True))
    for at in (at for at in parts if len(stays[at]) and not stays[at].any()):
        roles[at] = f"left out, {sieve.screen.left_out[sieve.prefix + parts[at].column_name(0)]}"
        del readings[at]
    return {table.names[at]: stays[at] for at in readings}


def _as_part(table: Table, at: int, reading: Reading) -> Part:
    if isinstance(reading.values, Part):
        return reading.values
    is_measure = reading.style.kind in (NUMBERS, DATES)
    codes = coded_numbers(reading.values) if is_measure else coded_cells(table.array(at))
    return Part(table.names[at], codes[:, None])


def file_features(
    name: str, rows: FeatureRows, roster: Roster, sieve: Sieve, notices: list[str]
) -> tuple[Vector, Features]:
    """One row for each of the roster's nodes, of zeros if the file has none."""
    positions = np.arange(rows.n_rows) if rows.ids is None else roster.find(rows.ids, rows.name, notices)
    if rows.ids is None and rows.n_rows != roster.described:
        raise InputError(
            f"{rows.name} has {counted(rows.n_rows, 'row')} for {counted(roster.described, 'node')}. "
            "Give one row a node, in the nodes' order."
        )
    if rows.ids is not None and (strangers := int(np.count_nonzero(positions < 0))):
        example = f"in {rows.name}, such as {rows.ids[int(positions.argmin())].as_py()!r},"
        if 2 * (rows.n_rows - strangers) < min(rows.n_rows, len(roster.ids)):
            raise InputError(f"Most ids {example} are no nodes. Use ids like {roster.ids[0].as_py()!r}.")
        notices.append(f"{counted(strangers, 'id')} {example} not among the nodes: left out.")
    encoder = Vector.fit(name, rows.part, *sieve([rows.part], positions))
    return encoder, Features(in_rows(encoder({name: rows.part}).matrix, positions, len(roster.ids)))


def readable(table: Table, roles: Mapping[int, str]) -> dict[str, Column]:
    """The columns that help a person to label a node: numbers only if they are few."""
    kinds = (TEXT, SHOWN, CATEGORIES, NUMBERS, DATES, CONSTANT, IDENTIFIER)
    shown = [at for at, role in roles.items() if role in kinds and table.names[at]]
    if len(shown) > MOST_READABLE:
        shown = [at for at in shown if roles[at] not in (NUMBERS, CONSTANT)]
    first = sorted(shown, key=lambda at: (roles[at] not in (TEXT, SHOWN), at))[:MOST_READABLE]
    return {table.names[at]: table.array(at) for at in sorted(first)}


def in_rows(matrix: Matrix, positions: Array, n_nodes: int) -> Matrix:
    """Each row moved to its position, and zeros for the other nodes. Position −1 drops a row."""
    if np.array_equal(positions, np.arange(n_nodes)):
        return matrix
    rows = np.flatnonzero(positions >= 0).astype(np.int32)
    places = positions[rows].astype(np.int32), rows
    moved = sp.csr_array((np.ones(len(rows), np.float32), places), shape=(n_nodes, len(positions))) @ matrix
    return moved.sorted_indices() if sp.issparse(moved) else moved
