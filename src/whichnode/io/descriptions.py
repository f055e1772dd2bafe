"""What the classes mean, from a table of two columns."""

from collections.abc import Iterable

from whichnode.errors import InputError
from whichnode.graph.names import ANSWER, first_named
from whichnode.io.files import File
from whichnode.io.formats import read_table
from whichnode.io.labels import Spellings
from whichnode.io.sheets import unguard
from whichnode.io.table import listed

CLASS, TEXT = (*ANSWER, "tag", "name"), ("description", "definition", "meaning", "text")


def read_descriptions(path: str, classes: Iterable[str], encoding: str | None = None) -> dict[str, str]:
    table, spell = read_table(File(path, encoding), frozenset({*CLASS, *TEXT})), Spellings(classes)
    columns = first_named(table.names, CLASS), first_named(table.names, TEXT)
    if None in columns and len(table.names) != 2:
        raise InputError(
            f"{table.name} needs the columns class and description, and has {listed(table.names) or 'none'}."
        )
    if table.header != "none" and columns == (None, None) and (table.names[0] in spell or not len(spell)):
        table = table.headerless()
    name_at = 1 - (1 if columns[1] is None else columns[1]) if columns[0] is None else columns[0]
    text_at = 1 - name_at if columns[1] is None else columns[1]
    found: dict[str, str] = {}
    for row, (name, text) in enumerate(zip(table.texts(name_at), table.texts(text_at), strict=True)):
        if text and not name:
            raise InputError(f"{table.where(row)}: the description has no class. Add it, or delete the row.")
        if name and found.setdefault(spell(unguard(name)), unguard(text)) != unguard(text):
            raise InputError(f"{table.where(row)}: {name!r} is described twice. Keep one of the two.")
    return found
