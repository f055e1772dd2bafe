"""A node table's other columns, as features for models and as text for people."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from whichnode.errors import InputError
from whichnode.graph.matrices import feature_matrix
from whichnode.graph.names import NO_FEATURES, is_label_name, name_key
from whichnode.io import kinds
from whichnode.io.features import WIDE, Block, category_block, number_blocks
from whichnode.io.limits import check_memory
from whichnode.io.nodes import Nodes
from whichnode.io.options import Options
from whichnode.io.table import Column, Table, listed
from whichnode.io.text import count_terms, embed
from whichnode.progress import track

MOST_READABLE = 20
LABEL_LIKE = "left out, named like a label"


def fixed_roles(nodes: Nodes, options: Options) -> dict[int, str]:
    """The columns that never become features."""
    table = nodes.table
    named = {at for at, name in enumerate(table.names) if is_label_name(name, table.names)}
    roles = dict.fromkeys(sorted(named - _forced_kinds(table, options).keys()), LABEL_LIKE)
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
    return roles


def read_columns(
    table: Table, columns: Collection[int], options: Options
) -> tuple[list[Block], dict[int, str]]:
    """The columns' blocks of features, and the kind of each column."""
    forced, text_model = _forced_kinds(table, options), options.text_model
    check_memory(12 * len(table) * len(columns), f"Reading the columns of {table.name}")
    kind_of: dict[int, str] = {}
    values: dict[str, list[Any]] = defaultdict(list)
    with_gaps = []
    for at in track(columns, "Reading columns"):
        kind, cells = kinds.read_column(table, at, forced.get(at), options.day_first)
        if kind in (kinds.NUMBERS, kinds.DATES):
            # One word of a wide table may never occur, and dropping it would shift the others.
            if len(columns) < WIDE and np.nanmin(cells) == np.nanmax(cells):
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


def _forced_kinds(table: Table, options: Options) -> dict[int, str]:
    texts, categories = _found(table, options.text_columns), _found(table, options.category_columns)
    return dict.fromkeys(texts, kinds.TEXT) | dict.fromkeys(categories, kinds.CATEGORIES)


def _found(table: Table, names: Sequence[str]) -> list[int]:
    return [table.find(name) for name in ([names] if isinstance(names, str) else names or ())]
