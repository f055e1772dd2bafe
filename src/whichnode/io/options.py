"""The choices that override what the readers would work out by themselves."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Options:
    """A column is given by its name, by its number from 1, or as "last".

    Attributes:
        label_column: The node column that holds known labels.
        id_column: The node column that holds the ids.
        source_column: The edge column for one end, and `target_column` for the other.
        weight_column: The edge column that holds weights, or "none".
        ignore_columns: Node columns to leave out altogether.
        text_columns: Node columns to read as text, and `category_columns` as categories.
        text_model: The name of a sentence-transformers model, to use in place of word counts.
        neighbours: With no edges, how many similar nodes each node is linked to; 0 for none.
        regression: Whether the labels are quantities.
        day_first: Whether 01/02/2024 is in February, where the column does not show it.
        edge_header: Whether the edge table has a header, and `node_header` the node table.
        edge_sheet: The workbook's sheet that holds the edges, and `node_sheet` the nodes.
        encoding: Of the text files, such as "cp1252".
    """

    label_column: str | None = None
    id_column: str | None = None
    source_column: str | None = None
    target_column: str | None = None
    weight_column: str | None = None
    ignore_columns: Sequence[str] = ()
    text_columns: Sequence[str] = ()
    category_columns: Sequence[str] = ()
    text_model: str | None = None
    neighbours: int = 10
    regression: bool = False
    day_first: bool | None = None
    edge_header: bool | None = None
    node_header: bool | None = None
    edge_sheet: str | None = None
    node_sheet: str | None = None
    encoding: str | None = None


def name_list(names: str | Sequence[str] | None) -> list[str]:
    """One name may stand for a list of them."""
    return [names] if isinstance(names, str) else list(names or ())
