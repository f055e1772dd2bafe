"""From a schema file to a graph."""

import tomllib
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc

from whichnode.arrays import Array
from whichnode.graph import Features, Graph, Ids, Kind, Relation
from whichnode.graph.matrices import feature_matrix
from whichnode.graph.names import EDGE_HEADER, NODE_HEADER
from whichnode.io.arrow import as_text, joined, packed, plain_numbers, positions_in
from whichnode.io.columns import feature_blocks, read_columns, readable
from whichnode.io.files import Location
from whichnode.io.join import place
from whichnode.io.matrix_files import read_feature_rows
from whichnode.io.options import Options
from whichnode.io.schema.model import Schema
from whichnode.io.sources import read_table


def read_schema(location: Location) -> Graph:
    path = Path(location)
    schema = Schema.model_validate(tomllib.loads(path.read_text("utf-8")))
    ids: dict[str, Any] = defaultdict(lambda: as_text([]), {schema.label: as_text([])})

    def positions(kind: str, cells: Any) -> Array:
        ids[kind], _ = place(ids[kind], pc.unique(cells.filter(pc.not_equal(cells, ""))))
        return positions_in(ids[kind], cells)

    relations, features, columns = [], {}, {}
    for kind, nodes in schema.nodes.items():
        table = read_table(path.parent / nodes.file[0], NODE_HEADER)
        used = [table.find(name) for name in (*(nodes.id or ["id"]), *nodes.links)]
        ids[kind] = table.array(used[0])
        readings = read_columns(table, [at for at in range(len(table.names)) if at not in used], Options())
        blocks, kind_of = feature_blocks(table, readings, None)
        features[kind] = {f"group {at}": Features(*block) for at, block in enumerate(blocks)}
        columns[kind] = {name: packed(cells) for name, cells in readable(table, kind_of).items()}
        if nodes.features:
            rows = read_feature_rows(path.parent / nodes.features).matrix
            features[kind]["features"] = Features(feature_matrix(rows, len(table)))
        for other in dict.fromkeys(link.kind[0] for link in nodes.links.values()):
            linked = [table.array(table.find(name)) for name, to in nodes.links.items() if to.kind == [other]]
            ends = np.array([np.tile(np.arange(len(table)), len(linked)), positions(other, joined(*linked))])
            relations.append(Relation(other, kind, other, ends[:, ends[1] >= 0]))
    for name, edges in schema.edges.items():
        table = read_table(path.parent / edges.file[0], EDGE_HEADER)
        used = [table.find(end.column[0]) for end in edges.ends]
        source, target = (end.kind[0] for end in edges.ends)
        ends = np.array([positions(source, table.array(used[0])), positions(target, table.array(used[1]))])
        values = {
            column: numbers
            for at, column in enumerate(table.names)
            if at not in used and (numbers := plain_numbers(table.columns[at], "")) is not None
        }
        times = {"time"} & {*values}
        relations.append(Relation(name, source, target, ends, edges.directed, None, values, times))
    kinds = [
        Kind(kind, Ids(known.to_pylist()), features.get(kind, {}), columns.get(kind, {}))
        for kind, known in ids.items()
    ]
    return Graph.from_relations(kinds, relations)
