"""Whether cells that name nodes list several, and with what between them. Ids may hold such marks too."""

from collections import Counter
from collections.abc import Sequence

from whichnode.errors import InputError
from whichnode.io.arrow import Column, as_text, buffers, is_among, joined, matching
from whichnode.io.schema.mentions import BRACKETS, Mentions, pieces
from whichnode.io.table import Table

# mark: (the cells that may be lists, the share of their pieces that must be ids by themselves)
_MARKS = {"|": (r"\|", 0.2), ";": (r"(^|[^\w&]|(^|[^&\w])\w+);", 0.2), ",": (",", 0.5), " ": (" ", 0.9)}
_SAMPLE = 5_000


def separator_of(
    table: Table, side: Mentions, node_ids: Sequence[Column], other: Mentions | None = None
) -> str | None:
    """`other` is the opposite end, if these cells are an end."""
    text = b"".join(buffers(chunk)[0].tobytes() for chunk in side.ids.chunks)
    if not (marks := [mark for mark in ("[", *_MARKS) if mark.encode() in text]) or not len(side.own):
        return None
    elsewhere = joined(*node_ids, [] if other is None else other.own)
    if matching(side.own, r"^\[.*\]$").mean() > 0.5 and not is_among(side.own, elsewhere).any():
        return BRACKETS
    for mark in (mark for mark in marks if mark in _MARKS):
        holding = matching(side.own, _MARKS[mark][0])
        cells = side.own.filter(holding)[:_SAMPLE]
        verdict = _are_lists(cells, mark, side.own, elsewhere) if len(cells) else False
        if verdict is None and other is not None:
            raise InputError(
                f"In {table.name}, {cells[0].as_py()!r} in {side.name!r} may be one id or a list. For a list "
                f"pass --list-separator '{mark}', and for one id pass --list-separator none."
            )
        if verdict or (verdict is None and holding.mean() > 0.1):
            table.notices.append(
                f"{table.name}: cells of {side.name!r} such as {cells[0].as_py()!r} were read as lists. If "
                "each is one id, pass --list-separator none."
            )
            return mark
    return None


def _are_lists(cells: Column, mark: str, column: Column, elsewhere: Column) -> bool | None:
    """By whether their pieces occur as ids, or the whole cells do. None if neither does."""
    lists = [pieces(cell, mark) for cell in cells.to_pylist()]
    counts = Counter(piece for each in lists for piece in each)
    alone = is_among(as_text([*counts]), joined(column, elsewhere)).mean() if counts else 0
    if is_among(cells, elsewhere).mean() >= (min(alone, 0.1) if mark == " " else max(alone, 0.1)):
        return False
    if alone > _MARKS[mark][1]:
        return True
    of_one_shape = len(cells) == len(column) > 2 and len({*map(len, lists)}) == 1  # as gi|4507 is
    if mark in ", " or of_one_shape:
        return False
    return True if 5 * sum(count > 1 for count in counts.values()) > len(counts) else None
