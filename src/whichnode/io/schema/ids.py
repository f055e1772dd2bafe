"""Which column of a node table holds its ids."""

from collections.abc import Collection

import pyarrow.compute as pc

from whichnode.graph.names import ID, INDEX, first_named, is_code_name, is_id_name, is_label_name, name_key
from whichnode.io.arrow import Column, numbered
from whichnode.io.schema.mentions import are_known
from whichnode.io.schema.words import is_thing_name
from whichnode.io.table import Table

_CANDIDATES = 12


def id_column(
    table: Table, label_column: str | None, ends: Column | None, end_names: Collection[str]
) -> int | None:
    """The column that fits the `ends` best, or else the one named most like an id. None numbers the rows."""
    names, named = table.names, first_named(table.names, ID)
    label = table.find(label_column) if label_column else None
    others = [at for at in range(len(names)) if at != label]

    def rank(at: int) -> tuple[bool, ...]:
        """A frame's index comes after a column that names its rows."""
        hinted = is_id_name(names[at]) or is_thing_name(names[at])
        return at != named, names[at] not in end_names, not hinted, name_key(names[at]) in INDEX

    likely = sorted(others, key=rank)[:_CANDIDATES]
    if ends is None or not len(ends):
        hinted = [at for at in likely if is_id_name(names[at]) or is_thing_name(names[at])]
        found = (at for at in hinted + others[:1] if _reads_like_ids(table, at))
        return next(found, None) if named is None else named
    if named is not None and are_known(ends, table.array(named)).all():
        return named

    def fit(at: int) -> int:
        """A measure or a class can share values with numeric ids, but its values repeat."""
        cells = table.array(at)
        distinct = at == named or 2 * pc.count_distinct(cells).as_py() > len(table)
        return int(are_known(ends, cells).sum()) if distinct else 0

    if named is not None and fit(named):  # then only another id column can be better
        likely = [at for at in likely if is_id_name(names[at]) and name_key(names[at]) not in INDEX]
    fits = {at: fit(at) for at in likely}
    best = max(fits, key=fits.__getitem__, default=0)
    convincing = 2 * fits.get(best, 0) > min(len(ends), len(table))
    if not convincing:
        return best if named is None and not are_known(ends, numbered(len(table))).all() else named
    if rivals := [
        names[at] for at in fits if fits[at] == fits[best] and table.array(at) != table.array(best)
    ]:
        table.notices.append(
            f"{table.name}: {names[best]!r} was taken for the id, and {rivals[0]!r} fits the edges as well. "
            "To choose, pass --id-column."
        )
    return best


def _reads_like_ids(table: Table, column: int) -> bool:
    """With no edges to tell, a column holds the ids if it is distinct, and neither prose nor a measure."""
    cells, name = table.array(column), table.names[column]
    if is_label_name(name) or pc.count_distinct(cells).as_py() < len(cells):
        return False
    if is_code_name(name) or (
        is_thing_name(name) and not pc.any(pc.match_substring_regex(cells, "^$| ")).as_py()
    ):
        return True
    prose = " " if len(table.names) == 1 or name_key(name) in ("text", "title", "description") else "( .*){4}"
    measure = r"^-?\d*[.,]\d+$" if table.header == "none" else r"^-?[\d.,]+$"
    return not pc.any(pc.match_substring_regex(cells, f"^$|{prose}|{measure}")).as_py()
