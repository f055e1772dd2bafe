"""Whether cells that name nodes list several, and with what between them."""

from collections import Counter
from collections.abc import Sequence

from whichnode.errors import InputError
from whichnode.io.arrow import Column, as_text, buffers, is_among, joined, matching
from whichnode.io.mentions import BRACKETS, Mentions, pieces
from whichnode.io.table import Table

_SAMPLE = 5_000


def separator_of(
    table: Table, side: Mentions, node_ids: Sequence[Column], other: Mentions | None = None
) -> str | None:
    """`other` is the opposite end, if these cells are an end. Ids may hold a separator themselves."""
    text = b"".join(buffers(chunk)[0].tobytes() for chunk in side.ids.chunks)
    if not any(mark in text for mark in b"[|;,") or not len(side.own):
        return None
    elsewhere = joined(*node_ids, [] if other is None else other.own)
    if matching(side.own, r"^\[.*\]$").mean() > 0.5 and not is_among(side.own, elsewhere).any():
        return BRACKETS
    for separator in (mark for mark in "|;," if mark.encode() in text):
        holding = matching(side.own, f"[{separator}]")
        cells = side.own.filter(holding)[:_SAMPLE]
        lists = [pieces(cell, separator) for cell in cells.to_pylist()]
        if not (counts := Counter(piece for each in lists for piece in each)):
            continue
        alone = is_among(as_text([*counts]), joined(side.own, elsewhere))
        if is_among(cells, elsewhere).mean() >= max(alone.mean(), 0.1):
            continue
        if alone.mean() > (0.5 if separator == "," else 0.2):
            return separator
        is_one_name = separator == "," or (holding.all() and len(lists) > 2 and len({*map(len, lists)}) == 1)
        if not is_one_name and (
            5 * sum(count > 1 for count in counts.values()) > len(counts)
            or (other is None and holding.mean() > 0.1)
        ):
            return separator
        if other is not None and not is_one_name:
            raise InputError(
                f"In {table.name}, {cells[0].as_py()!r} in {side.name!r} may be one id or a list. For a list "
                f"pass --list-separator '{separator}', and for one id pass --list-separator none."
            )
        if holding.mean() > 0.1:
            table.notices.append(
                f"{table.name}: {cells[0].as_py()!r} in {side.name!r} was read as one id. If it is a list, "
                f"pass --list-separator '{separator}'."
            )
    return None
