"""One kind of node on its way into a graph. Its ids grow as edges are read, so its features come last."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array
from whichnode.errors import InputError
from whichnode.graph import Features, Kind
from whichnode.io.arrow import Column, as_text, is_among, joined, numbered, packed, positions_in, unpacked
from whichnode.io.building.features import file_features, in_rows, readable, table_features
from whichnode.io.building.leaks import Sieve, coded_cells
from whichnode.io.building.nodes import LABEL_LIKE, fixed_roles, label_column, node_rows, read_labels
from whichnode.io.building.roster import Roster
from whichnode.io.building.summary import Summary
from whichnode.io.columns.featuriser import Featuriser
from whichnode.io.formats.matrices import FeatureRows, read_features
from whichnode.io.labels import LabelReader
from whichnode.io.schema.model import End, NodeSchema, Schema
from whichnode.io.schema.sources import Sources
from whichnode.io.table import counted


class KindDraft:
    """As it stands, a kind that has no table: its nodes are those that the edges name."""

    def __init__(self, name: str) -> None:
        self.name, self.roster = name, Roster()
        self.roles: dict[int, str] = {}
        self.featuriser: Featuriser | None = None

    def links(self) -> dict[str, End]:
        return {}

    def labels(self, reader: LabelReader) -> dict[int, Any]:
        """By position."""
        return {}

    def label_like(self) -> Iterator[Array]:
        """What seems to be labels, though nobody said so, as one number a node."""
        return iter(())

    def finished(self, sieve: Sieve, summary: Summary) -> Kind:
        return self._kind({}, {})

    def _kind(self, groups: Mapping[str, Features], columns: Mapping[str, Column]) -> Kind:
        """Nodes that came after the table's have zeros and empty cells."""
        size = len(self.roster.ids)
        features = {
            name: Features(in_rows(matrix, np.arange(matrix.shape[0]), size), scaled)
            for name, (matrix, scaled) in groups.items()
            if matrix.shape[1]
        }
        texts = {name: packed(joined(cells, [""] * (size - len(cells)))) for name, cells in columns.items()}
        return Kind(self.name, self.roster.typed(), features, texts)


class KeptKind(KindDraft):
    """One that an update takes from the earlier graph."""

    def __init__(self, name: str, old: Kind, featuriser: Featuriser | None) -> None:
        super().__init__(name)
        self.roster = Roster(unpacked(old.ids.texts), "the project", partial=True)
        self._old, self.featuriser = old, featuriser

    def finished(self, sieve: Sieve, summary: Summary) -> Kind:
        columns = {name: unpacked(cells) for name, cells in self._old.columns.items()}
        return self._kind(self._old.features, columns)


class ReadKind(KindDraft):
    """One that is read from a table, from feature files, or from both."""

    def __init__(
        self,
        name: str,
        schema: Schema,
        sources: Sources,
        is_linked: Callable[[str], bool],
        earlier: Featuriser | None,
    ) -> None:
        super().__init__(name)
        self._earlier = earlier
        self._schema, self._entry = schema, schema.nodes[name]
        self._matrices = [read_features(sources.open(file)) for file in self._entry.features]
        if self._entry.has_table:
            self._enrol_table(self._entry, sources, is_linked)
        elif self._entry.label or self._entry.columns or self._entry.links:
            raise InputError(f"The columns named for {name!r} need a node table. Give one with --nodes.")
        elif self._matrices:
            first = self._matrices[0]
            self.roster = Roster(numbered(first.n_rows) if first.ids is None else first.ids, first.name)

    def _enrol_table(self, entry: NodeSchema, sources: Sources, is_linked: Callable[[str], bool]) -> None:
        table, ids = node_rows(sources.table(entry), entry, is_linked)
        only_labels = bool(entry.label) and len(table.names) == 2
        self.roster = Roster(ids, table.name, table, partial=only_labels or self.name != self._schema.label)
        self.roster.keep_types(table, table.columns[table.find(entry.id[0])] if entry.id else None)
        self.roles = fixed_roles(table, self.name, self._schema)
        self._matrices = [_by_number(rows, ids) for rows in self._matrices]

    def links(self) -> dict[str, End]:
        """Less those that are named like a label, or are to be left out."""
        table, links = self.roster.table, self._entry.link_ends()
        if table is None:
            return {}
        roles = {name: self.roles[table.find(end.column[0])] for name, end in links.items()}
        return {name: end for name, end in links.items() if roles[name].startswith(("link", "id"))}

    def labels(self, reader: LabelReader) -> dict[int, Any]:
        table = self.roster.table
        if table is None or (at := label_column(table, self._entry)) is None:
            return {}
        return read_labels(table, at, reader)

    def label_like(self) -> Iterator[Array]:
        table, size = self.roster.table, len(self.roster.ids)
        found = [(rows.labels, rows.ids) for rows in self._matrices if rows.labels is not None]
        if table is not None:
            found += [(table.array(at), None) for at, role in self.roles.items() if role == LABEL_LIKE]
        for cells, ids in found:
            codes = np.full(size + 1, np.nan)  # the last place takes the rows that are no nodes
            nodes = (
                np.arange(len(cells)).clip(max=size) if ids is None else positions_in(self.roster.ids, ids)
            )
            codes[nodes] = coded_cells(as_text(cells))
            yield codes[:size]

    def finished(self, sieve: Sieve, summary: Summary) -> Kind:
        featuriser, groups, columns = Featuriser({}, {}), dict[str, Features](), {}
        if (table := self.roster.table) is not None:
            featuriser, groups = table_features(
                table, self._entry, self._schema, self.roles, sieve, self._earlier
            )
            columns = readable(table, self.roles)
        for number, rows in enumerate(self._matrices, start=1):
            name = "features" if number == 1 else f"features {number}"
            encoder, groups[name] = file_features(name, rows, self.roster, sieve, summary.notices)
            featuriser.matrices[name] = encoder
            form = "sparse column" if sp.issparse(rows.part.matrix) else "dense column"
            summary.roles[f"Features: {rows.name}, {counted(len(encoder.kept), form)}"] = {}
        self.featuriser = featuriser
        return self._kind(groups, columns)


def _by_number(rows: FeatureRows, ids: Column) -> FeatureRows:
    """A graph's archive numbers its rows.

    They go by those numbers, unless the table has as many other ids.
    """
    if rows.ids is not None or not rows.of_graph:
        return rows
    numbers = numbered(rows.n_rows)
    return rows._replace(ids=numbers) if rows.n_rows != len(ids) or is_among(ids, numbers).all() else rows
