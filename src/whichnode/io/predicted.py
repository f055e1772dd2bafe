"""A predictions file must not come back as people's labels, whatever was done to it on the way."""

import re
from collections.abc import Collection

from whichnode.errors import InputError
from whichnode.graph.names import first_named, name_key
from whichnode.io.table import Table, counted

GUESSED = {"model", "hint", "none"}  # sources of a prediction
FEWEST = 20  # different figures; a person's confidence has fewer
_DOUBTS = re.compile(r"confidence|spread|p\(.+\)")
_COMPUTED = re.compile(r"\d+[.,]\d{3,}")


def refuse_predictions(table: Table, labelled: Collection[int], own_columns: Collection[str]) -> None:
    """`own_columns` are those of the nodes, which may have such names by chance."""
    doubts = [at for at, name in enumerate(table.names) if _DOUBTS.fullmatch(name)]
    column = first_named(table.names, ["source"])
    sources = [] if column is None else [source.casefold() for source in table.texts(column)]
    if any(sources) and {*sources} <= {"", "human", *GUESSED}:
        is_ours = doubts or "source" not in map(name_key, own_columns)
        if is_ours and (guessed := [row for row in labelled if sources[row] in GUESSED]):
            raise InputError(
                f"{table.where(guessed[0])} and {counted(len(guessed) - 1, 'other row')} hold the model's "
                "predictions, which would be saved as people's answers. Keep only the rows that you checked, "
                "and set their source to human."
            )
    elif "who" not in table.names:  # an export keeps the model's confidence beside each answer
        for at in (at for at in doubts if table.names[at] not in own_columns):
            cells = table.texts(at)
            if len({cells[row] for row in labelled if _COMPUTED.fullmatch(cells[row])}) >= FEWEST:
                raise InputError(
                    f"{table.name} has a computed column {table.names[at]!r}, so its labels look like a "
                    "model's predictions. If people checked them all, delete that column."
                )
