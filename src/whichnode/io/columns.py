"""A node table's other columns, as features for models and as text for people."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from whichnode.graph.matrices import feature_matrix
from whichnode.io import kinds
from whichnode.io.features import WIDE, Block, category_block, number_blocks
from whichnode.io.limits import check_memory
from whichnode.io.table import Table, listed
from whichnode.io.text import count_terms, embed
from whichnode.progress import track

MOST_READABLE = 20


def read_columns(
    table: Table,
    columns: Collection[int],
    forced: Mapping[int, str],
    text_model: str | None,
    day_first: bool | None,
) -> tuple[list[Block], dict[int, str]]:
    """The columns' blocks of features, and the kind of each column."""
    check_memory(12 * len(table) * len(columns), f"Reading the columns of {table.name}")
    kind_of: dict[int, str] = {}
    values: dict[str, list[Any]] = defaultdict(list)
    with_gaps = []
    for at in track(columns, "Reading columns"):
        kind, cells = kinds.read_column(table, at, forced.get(at), day_first)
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


def readable(table: Table, kind_of: Mapping[int, str]) -> list[int]:
    """The columns that help a person to label a node: numbers only if they are few."""
    shown = [
        at for at, kind in kind_of.items() if kind not in (kinds.EMPTY, kinds.VECTORS) and table.names[at]
    ]
    if len(shown) > MOST_READABLE:
        shown = [
            at for at in shown if kind_of[at] in (kinds.TEXT, kinds.CATEGORIES, kinds.DATES, kinds.IDENTIFIER)
        ]
    return sorted(sorted(shown, key=lambda at: kind_of[at] != kinds.TEXT)[:MOST_READABLE])
