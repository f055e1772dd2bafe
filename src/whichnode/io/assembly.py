"""Edges, nodes and features from separate inputs, joined by id into one graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse
from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.edge_list import edge_matrix
from whichnode.graph.ids import Ids
from whichnode.graph.knn import knn_graph
from whichnode.graph.leaks import Part, Screen
from whichnode.graph.matrices import undirected
from whichnode.graph.names import EDGE_HEADER, NODE_HEADER
from whichnode.io import kinds, networks
from whichnode.io.arrow import as_text, is_among, joined, packed
from whichnode.io.columns import LABEL_LIKE, feature_blocks, fixed_roles, read_columns, readable, screened
from whichnode.io.edges import Edges, edge_table, read_edges
from whichnode.io.features import Block, combine, in_rows
from whichnode.io.files import File, is_location
from whichnode.io.join import place
from whichnode.io.leaks import Hints, by_position, coded_cells, leak_notices, screen_for
from whichnode.io.limits import check_limit
from whichnode.io.matrix_files import Archive, FeatureRows, read_archive, read_feature_rows
from whichnode.io.nodes import Nodes, read_labels, read_nodes, row_numbers
from whichnode.io.options import Options
from whichnode.io.sources import read_table
from whichnode.io.summary import Summary
from whichnode.io.table import Column, Table, counted, listed


class Assembly:
    """Gathers the parts, which `graph` makes one. `labels` and `test` are by node position."""

    def __init__(self, edges: Any, nodes: Any, features: Any, options: Options, hints: Hints) -> None:
        if edges is None and nodes is None and features is None:
            raise InputError("There is nothing to read. Give an edge file, a node file, or both.")
        self.options, self.summary = options, Summary()
        self.labels: dict[int, Any] = {}
        self.test: Array | None = None
        self._hints = hints
        self._archived: dict[str, Any] = {}  # the labels of an archive that only gives edges and features
        self._ids: Column = as_text([])
        self._originals: dict[str, Any] | None = None  # ids that came from Python and are not text
        self._adjacency: Sparse | None = None
        self._blocks: list[Block] = []
        self._columns: dict[str, Column] = {}
        edges, nodes = (
            File(each, options.encoding) if is_location(each) else each for each in (edges, nodes)
        )
        self._read(edges, nodes, features)

    def _read(self, edges: Any, nodes: Any, features: Any) -> None:
        options = self.options
        given = [] if features is None else [read_feature_rows(features, options.encoding)]
        if nodes is not None:
            table = read_table(nodes, NODE_HEADER, sheet=options.node_sheet, header=options.node_header)
            nodes = networks.apoc_part(table, edges=False)
        if isinstance(edges, File) and edges.format == ".npz":
            archive = read_archive(edges)
            self.summary.notices += edges.notices
            edges, rows = self._from_archive(edges.name, archive, nodes)
            given += rows
        elif (isinstance(edges, File) and edges.format in networks.FORMATS) or hasattr(edges, "adj"):
            name, network = (
                (edges.name, networks.read_network(edges))
                if isinstance(edges, File)
                else ("the graph", edges)
            )
            edges, own_nodes = networks.network_tables(name, network)
            nodes = own_nodes if nodes is None else nodes
            self._originals = dict(zip(own_nodes.texts(0), network, strict=True))
        elif edges is not None:
            table = read_table(edges, EDGE_HEADER, sheet=options.edge_sheet, header=options.edge_header)
            edges = networks.apoc_part(table, edges=True)
        if nodes is None and options.label_column and not self.labels:
            raise InputError(
                f"The label column {options.label_column!r} needs a node table. Give one with --nodes."
            )
        self._from_tables(edges, nodes, given)

    def graph(self) -> Graph:
        size = len(self._ids)
        features, scaled = combine(self._blocks)
        if (matrix := self._adjacency) is None:
            matrix = sp.csr_array((size, size))
            if features is not None and self.options.neighbours:
                matrix = knn_graph(features, self.options.neighbours, scaled=scaled)
                self.summary.notices.append(
                    f"With no edges given, each node is linked to the {self.options.neighbours} most like it."
                )
        ids = self._ids.to_pylist()
        ids = [self._originals.get(node, node) for node in ids] if self._originals else ids
        columns = {
            name: packed(joined(cells, [""] * (size - len(cells)))) for name, cells in self._columns.items()
        }
        return Graph(matrix, features, Ids(ids), columns=columns, scaled=scaled)

    def _from_archive(
        self, name: str, archive: Archive, nodes: Table | None
    ) -> tuple[Table | None, list[FeatureRows]]:
        """Alone, an archive is the whole graph. Beside a node table it gives edges and features."""
        size = archive.adjacency.shape[0]
        ids = row_numbers(size) if archive.ids is None else archive.ids
        if pc.count_distinct(ids).as_py() < size:
            raise InputError(f"{name} gives one id to several nodes. Ids must be distinct.")
        edges = None
        if nodes is None:
            self._ids, self._adjacency = ids, archive.adjacency
            self.labels, self.test = archive.labels, archive.test
            self._columns = {} if archive.text is None else {"text": archive.text}
        else:
            own = read_nodes(nodes, self.options.id_column, self.options.label_column, None).ids
            in_order = archive.ids is None and len(own) == size and not is_among(own, ids).all()
            ids = own if in_order else ids
            edges = edge_table(name, undirected(archive.adjacency), ids)
            names = ids.to_pylist()
            self._archived = {names[at]: label for at, label in archive.labels.items()}
        return edges, [] if archive.features is None else [FeatureRows(name, archive.features, ids)]

    def _from_tables(
        self, edge_rows: Table | None, node_rows: Table | None, given: list[FeatureRows]
    ) -> None:
        options = self.options
        ends = (options.source_column, options.target_column, options.weight_column)
        edges = None if edge_rows is None else read_edges(edge_rows, *ends)
        nodes = self._read_nodes(node_rows, edges)
        if nodes is None and given and not len(self._ids):
            first = given[0]
            self._ids = row_numbers(first.matrix.shape[0]) if first.ids is None else first.ids
        if edges and edges.lacks_header(self._ids):
            edges = read_edges(edges.table.headerless(), *ends)
            if nodes and nodes.table.header == "doubtful":  # its first row may be a node of that edge
                nodes = self._read_nodes(node_rows, edges)
        in_order = len(self._ids)
        whole_ids = (
            in_order and self._ids[0].as_py().isdigit() and not pc.any(pc.ends_with(self._ids, ".0")).as_py()
        )
        if edges and whole_ids and (whole := edges.as_whole_numbers()) is not edges.table:
            edges = read_edges(whole, *ends)
        if edges is not None:
            self._link(edges, nodes, given)
        if not len(self._ids):
            name = "The input" if edge_rows is None else edge_rows.name
            raise InputError(f"{name} has no rows, so the graph has no nodes. Export it again.")
        screen = self._screen_archive() if nodes is None else self._describe(nodes)
        for rows in given:
            self._blocks += rows.blocks(self._ids, in_order, screen, self.summary)
        self.summary.leaks = list(dict.fromkeys([*self._hints.leaks, *screen.left_out]))
        self.summary.notices += leak_notices(screen)
        self._keep_types(edges, nodes)

    def _read_nodes(self, table: Table | None, edges: Edges | None) -> Nodes | None:
        if table is None:
            return None
        nodes = read_nodes(table, self.options.id_column, self.options.label_column, edges and edges.ids)
        self._ids = nodes.ids
        return nodes

    def _link(self, edges: Edges, nodes: Nodes | None, given: list[FeatureRows]) -> None:
        known = len(self._ids)
        self._ids, positions = place(self._ids, edges.ids)
        check_limit("nodes", len(self._ids), edges.table.name)
        ends = positions.take(edges.ends) if known else edges.ends
        if known and len(self._ids) > known:
            # A file of just ids and labels may well cover a small part of the graph.
            labels_only = nodes and self.options.label_column and len(nodes.table.names) == 2
            partial = labels_only and np.count_nonzero(positions < known) > 0.9 * known
            name = nodes.table.name if nodes else given[0].name
            self._note_unknown(
                edges.table.name, name, known, refuse=bool(np.mean(ends >= known) > 0.5) and not partial
            )
        self._adjacency = edge_matrix(ends, edges.weights, len(self._ids))
        links = ends[0] != ends[1]
        self.summary.self_loops = len(links) - int(np.count_nonzero(links))
        counting = links if edges.weights is None else links & (edges.weights > 0)
        self.summary.merged = int(np.count_nonzero(counting)) - self._adjacency.nnz // 2
        edges.note_roles(self.summary)

    def _note_unknown(self, edges: str, nodes: str, known: int, refuse: bool) -> None:
        """The ids after the first `known` are in the edges alone."""
        unknown = self._ids[known : known + 3].to_pylist()
        if refuse:
            raise InputError(
                f"Most edge ends in {edges}, such as {listed(unknown)}, are not in {nodes}, "
                f"whose ids look like {listed(self._ids[: min(known, 3)].to_pylist())}. The id columns "
                "probably do not match: name them with --id-column, --source-column and --target-column."
            )
        self.summary.unknown = len(self._ids) - known
        self.summary.notices.append(
            f"{counted(self.summary.unknown, 'id')} in {edges}, such as {unknown[0]!r}, "
            f"not found in {nodes}: added without features."
        )

    def _screen_archive(self) -> Screen:
        """With no node table, labels and text come from an archive if at all."""
        screen = screen_for(self._ids, self.labels, [], self._hints, self.options.regression)
        if "text" in self._columns:
            text = Part("node_text", coded_cells(self._columns["text"])[:, None])
            if not screen.sift([text], np.arange(len(self._ids)))[0].all():
                del self._columns["text"]
        return screen

    def _describe(self, nodes: Nodes) -> Screen:
        """Takes the table's labels and columns. The screen that it gives knows the labels."""
        table, options = nodes.table, self.options
        roles = fixed_roles(nodes, options, self._hints.keep)
        if options.label_column:
            column = table.find(options.label_column)
            self.labels = read_labels(table, column, options.regression, self._hints.classes)
        label_like = [coded_cells(table.array(at)) for at, role in roles.items() if role == LABEL_LIKE]
        own = self.labels or by_position(self._archived, self._ids)
        screen = screen_for(self._ids, own, label_like, self._hints, options.regression)
        readings = read_columns(table, [at for at in range(len(table.names)) if at not in roles], options)
        readings, leaks = screened(table, readings, screen)
        blocks, kind_of = feature_blocks(table, readings, options.text_model)
        rows = np.arange(len(table))
        self._blocks += [Block(in_rows(matrix, rows, len(self._ids)), scaled) for matrix, scaled in blocks]
        self._columns = readable(table, kind_of)
        for at, role in sorted((roles | leaks | kind_of).items()):
            if table.names[at] or role != kinds.EMPTY:
                self.summary.note_role(f"Nodes: {table.name}", role, table.names[at])
        self.summary.notices += table.notices
        return screen

    def _keep_types(self, edges: Edges | None, nodes: Nodes | None) -> None:
        """Whole numbers in a frame come back as whole numbers."""
        if nodes is not None:
            table, column = nodes.table, nodes.id_column
        elif edges is not None:
            table, column = edges.table, edges.columns[0]
        else:
            return
        cells = None if column is None else table.columns[column]
        if table.native and (
            cells is None or (not isinstance(cells, Sequence) and pa.types.is_integer(cells.type))
        ):
            self._originals = {
                node: int(node)
                for node in self._ids.to_pylist()
                if node.removeprefix("-").isdecimal() and str(int(node)) == node
            }
