"""A node table's other columns, as features for models and as text for people."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph.leaks import Part, Screen, coded_numbers, kept_columns
from whichnode.graph.matrices import feature_matrix
from whichnode.graph.names import NO_FEATURES, label_columns, name_key
from whichnode.io import kinds
from whichnode.io.features import WIDE, Block, category_block, number_blocks
from whichnode.io.kinds import Reading
from whichnode.io.leaks import coded_cells
from whichnode.io.limits import check_memory
from whichnode.io.nodes import Nodes
from whichnode.io.options import Options, name_list
from whichnode.io.table import Column, Table, listed
from whichnode.io.text import count_terms, embed
from whichnode.progress import track

MOST_READABLE = 20
LABEL_LIKE = "left out, named like a label"
DRAWING = "left out, part of the drawing"


def fixed_roles(nodes: Nodes, options: Options, keep: Collection[str]) -> dict[int, str]:
    """The columns that never become features. Those in `keep` are not judged by their names."""
    table = nodes.table
    named = label_columns(table.names, lambda at: _numbers(table, at))
    drawn = [at for at, name in enumerate(table.names) if name in table.drawing]
    kept, forced = {*map(name_key, keep)}, _forced_kinds(table, options)
    roles = {
        at: role
        for at, role in (dict.fromkeys(named, LABEL_LIKE) | dict.fromkeys(drawn, DRAWING)).items()
        if at not in forced and name_key(table.names[at]) not in kept
    }
    roles |= dict.fromkeys(_found(table, options.ignore_columns), "left out")
    roles |= {at: "left out" for at, name in enumerate(table.names) if name_key(name) in NO_FEATURES}
    if nodes.id_column is not None:
        roles[nodes.id_column] = "id"
    if options.label_column:
        if (label := table.find(options.label_column)) == nodes.id_column:
            raise InputError(
                f"{table.names[label]!r} is both the id and the label of {table.name}. Name two columns."
            )
        roles[label] = "label"
    elif likely := [table.names[at] for at, role in roles.items() if role == LABEL_LIKE]:
        table.notices.append(
            f"{listed(likely)} in {table.name} is named like a label, and was left out. If it holds known "
            f"labels, pass --label-column {likely[0]!r}."
        )
    if drawing := [table.names[at] for at, role in roles.items() if role == DRAWING]:
        table.notices.append(
            f"Left out as part of the drawing: {listed(drawing)}. To use such a column, pass --keep-columns."
        )
    return roles


def read_columns(table: Table, columns: Collection[int], options: Options) -> dict[int, Reading]:
    forced = _forced_kinds(table, options)
    check_memory(12 * len(table) * len(columns), f"Reading the columns of {table.name}")
    return {
        at: kinds.read_column(table, at, forced.get(at), options.day_first)
        for at in track(columns, "Reading columns")
    }


def screened(
    table: Table, readings: Mapping[int, Reading], screen: Screen
) -> tuple[dict[int, Reading], dict[int, str]]:
    """The readings less what gives the labels away, and the role of each column that went."""
    kept, roles = dict(readings), {}
    if not screen.labels and not screen.earlier:
        return kept, {}
    parts = [Part(table.names[at], _as_matrix(table, at, reading)) for at, reading in readings.items()]
    for at, part, stays in zip(readings, parts, screen.sift(parts, np.arange(len(table))), strict=True):
        if not stays.any():
            del kept[at]
            roles[at] = f"left out, {screen.left_out[part.column_name(0)]}"
        elif readings[at].kind == kinds.VECTORS:
            kept[at] = Reading(kinds.VECTORS, kept_columns(part.matrix, stays))
    return kept, roles


def feature_blocks(
    table: Table, readings: Mapping[int, Reading], text_model: str | None
) -> tuple[list[Block], dict[int, str]]:
    """The columns' blocks of features, and the kind of each column."""
    kind_of: dict[int, str] = {}
    values: dict[str, list[Any]] = defaultdict(list)
    with_gaps = []
    for at, (kind, cells) in readings.items():
        if kind in (kinds.NUMBERS, kinds.DATES):
            # One word of a wide table may never occur, and dropping it would shift the others.
            if len(readings) < WIDE and np.nanmin(cells) == np.nanmax(cells):
                gaps = np.isnan(cells)
                kind, cells = (
                    (kinds.CATEGORIES, -gaps.astype(int)) if gaps.sum() >= 10 else (kinds.CONSTANT, None)
                )
            elif np.isnan(cells).any():
                with_gaps.append(table.names[at])
        kind_of[at] = kind
        values[kinds.NUMBERS if kind == kinds.DATES else kind].append(cells)
    if with_gaps:
        table.notices.append(f"Gaps in {listed(with_gaps)} were filled in.")

    blocks = number_blocks(values[kinds.NUMBERS])
    blocks += [Block(feature_matrix(vectors, len(table))) for vectors in values[kinds.VECTORS]]
    if values[kinds.CATEGORIES]:
        blocks.append(category_block(values[kinds.CATEGORIES]))
    if values[kinds.TEXT]:
        texts = ["\n".join(filter(None, parts)) for parts in zip(*values[kinds.TEXT], strict=True)]
        blocks.append(Block(embed(texts, text_model) if text_model else count_terms(texts)))
    elif text_model:
        table.notices.append(f"{table.name} has no column of text, so the text model was not used.")
    return blocks, kind_of


def readable(table: Table, kind_of: Mapping[int, str]) -> dict[str, Column]:
    """The columns that help a person to label a node: numbers only if they are few."""
    shown = [
        at for at, kind in kind_of.items() if kind not in (kinds.EMPTY, kinds.VECTORS) and table.names[at]
    ]
    if len(shown) > MOST_READABLE:
        shown = [at for at in shown if kind_of[at] not in (kinds.NUMBERS, kinds.CONSTANT)]
    columns = {}
    for at in sorted(sorted(shown, key=lambda at: kind_of[at] != kinds.TEXT)[:MOST_READABLE]):
        name = table.names[at]
        columns[f"{name} ({at + 1})" if name in columns else name] = table.array(at)
    return columns


def _as_matrix(table: Table, at: int, reading: Reading) -> Array:
    if reading.kind == kinds.VECTORS:
        return np.asarray(reading.values)
    numbers = reading.values if reading.kind in (kinds.NUMBERS, kinds.DATES) else None
    return (coded_cells(table.array(at)) if numbers is None else coded_numbers(numbers))[:, None]


def _numbers(table: Table, at: int) -> Array | None:
    """The column, if it has one number a row. Its notices are left to the reading proper."""
    kind, values = kinds.read_column(replace(table, notices=[]), at)
    return values if kind == kinds.NUMBERS else None


def _forced_kinds(table: Table, options: Options) -> dict[int, str]:
    texts, categories = _found(table, options.text_columns), _found(table, options.category_columns)
    return dict.fromkeys(texts, kinds.TEXT) | dict.fromkeys(categories, kinds.CATEGORIES)


def _found(table: Table, names: Sequence[str]) -> list[int]:
    return [table.find(name) for name in name_list(names)]
