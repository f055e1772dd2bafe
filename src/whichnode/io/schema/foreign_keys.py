"""A schema from a database's keys: a table is a kind of node, and a foreign key a relation."""

import re
from collections import Counter
from collections.abc import Mapping

from whichnode.errors import InputError
from whichnode.graph.names import name_key
from whichnode.io.formats.database import ForeignKey, Outline
from whichnode.io.schema.model import EdgeSchema, End, NodeSchema, Schema, reached_from
from whichnode.io.schema.options import Options
from whichnode.io.schema.words import are_alike
from whichnode.io.table import listed

_PRIVATE = re.compile("passw|secret|token|salt|api_?key", re.IGNORECASE)


def add_tables(schema: Schema, tables: Mapping[str, Outline], options: Options, notices: list[str]) -> None:
    """A table with two foreign keys, to which nothing refers, is a table of edges."""
    if not tables:
        raise InputError("The database has no tables. Check its name.")
    referred = {key.table for table in tables.values() for key in table.foreign}
    joining = {name for name, table in tables.items() if len(table.foreign) == 2 and name not in referred}
    schema.label = _labelled(tables, joining, options, notices)
    joins = [[name, *(key.table for key in table.foreign)] for name, table in tables.items()]
    reached = reached_from(schema.label, joins)
    if apart := [name for name in tables if name not in reached]:
        notices.append(f"Left out, as no foreign key leads there from {schema.label!r}: {listed(apart)}.")

    for name in sorted(reached & tables.keys(), key=lambda name: (name != schema.label, name)):
        table, ends = tables[name], [_end(key, tables) for key in tables[name].foreign]
        linking = {column for end in ends for column in end.column}
        hidden = [column for column in table.columns if column in table.opaque or _PRIVATE.search(column)]
        entry: NodeSchema | EdgeSchema
        if name in joining and name != schema.label:
            entry = schema.edges[name] = EdgeSchema(table=name, source=ends[0], target=ends[1])
            hidden += table.key if len(table.key) == 1 else []
        else:
            links = {"+".join(end.column): end for end in ends}
            for link in (each for each in ends if len(each.column) == 1):
                link.column = []  # its name says it
            entry = schema.nodes[name] = NodeSchema(table=name, id=table.key or None, links=links)
            linking |= {*table.key}
        entry.describe({column: "ignore" for column in hidden if column not in linking})


def _end(key: ForeignKey, tables: Mapping[str, Outline]) -> End:
    primary = tables[key.table].key if key.table in tables else key.referred
    is_primary = [*map(str.casefold, key.referred)] == [*map(str.casefold, primary)]
    return End(column=key.columns, kind=[key.table], matches=[] if is_primary else key.referred)


def _labelled(tables: Mapping[str, Outline], joining: set[str], options: Options, notices: list[str]) -> str:
    if options.label_kind:
        if not (found := [name for name in tables if are_alike(name, options.label_kind)]):
            raise InputError(
                f"The database has no table {options.label_kind!r} to label. Choose from "
                f"{listed([*tables], 20)}."
            )
        return options.label_kind if options.label_kind in found else found[0]
    kinds = [name for name in tables if name not in joining] or list(tables)
    if column := options.label_column:
        having = [name for name, table in tables.items() if name_key(column) in map(name_key, table.columns)]
        if len(having) != 1:
            problem = (
                f"Several tables have a column {column!r}: {listed(having)}"
                if having
                else f"No table has a column {column!r}"
            )
            raise InputError(f"{problem}. Check its name, and name its table with --label-kind.")
        return having[0]
    keys = Counter(
        each for name, table in tables.items() for key in table.foreign for each in (name, key.table)
    )
    best = max(kinds, key=lambda name: (keys[name], len(tables[name].columns)))
    if len(kinds) > 1:
        others = [name for name in kinds if name != best]
        notices.append(f"The rows of {best!r} get the labels. For {listed(others)}, pass --label-kind.")
    return best
