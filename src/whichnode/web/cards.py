"""What the page shows of one node. Its size is bounded, however many neighbours or columns the node has."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.graph.surroundings import COLUMNS, Edges, caption, edges_of, number, sharing, shortened
from whichnode.project import Project
from whichnode.project.hands import Hands
from whichnode.tasks.multilabel import names_in

NEIGHBOURS, BEYOND = 10, 2
EDGES, CELL = 8, 20_000


class Cards:
    """Cards as of one moment. With `picture`, a node's features are the pixels of an image that wide."""

    def __init__(self, project: Project, picture: int | None) -> None:
        self._project, self._picture = project, picture
        self.revision = project.revision  # read first: a change that comes in then counts as unseen
        self._class_ids = {each.name: each.id for each in project.class_list()}
        self._graph = graph = project.graph
        self._labels = labels = project.labels()
        placed = zip(graph.ids.found(labels), labels.values(), strict=True)
        self._known = {at: label for at, label in placed if at is not None and label is not None}
        self._answered = np.array(sorted(self._known), np.int64)

    def cards(self, nodes: list[str], whole: bool = False, by: Hands | None = None) -> list[dict[str, Any]]:
        """Those that were dealt `by` hands are explained by the model that chose them."""
        explanations = (by or self._project).explain(nodes, n=3)
        return [
            self._card(node, explanation, whole)
            for node, explanation in zip(nodes, explanations, strict=True)
        ]

    def _card(self, node: str, explanation: dict[str, Any], whole: bool) -> dict[str, Any]:
        graph, position = self._graph, int(self._graph.ids.positions([node])[0])
        for influence in explanation["influences"]:
            influence |= self.brief(influence["node"])
        if prediction := explanation["prediction"]:
            prediction["class_id"] = self.class_id(prediction["label"])
        cells = [(name, text[position]) for name, text in graph.columns.items()][:COLUMNS]
        columns = cells if whole else [(name, shortened(text, CELL)) for name, text in cells]
        # Neighbours' labels would sway an audit answer toward the model's guess.
        answered = self._answered[:0] if explanation["audit"] else self._answered
        return {
            **self.brief(node),
            **explanation,
            "revision": self.revision,
            "columns": columns,
            "cut": columns != cells,
            "answers": self.answers(node),
            "neighbourhood": self._neighbourhood(position, answered),
            "relations": [self._group(edges, position, answered) for edges in edges_of(graph, position)],
        }

    def class_id(self, label: Any) -> int | None:
        return self._class_ids.get(label)

    def answers(self, node: str) -> list[dict[str, Any]]:
        return [
            {"who": each.who, "label": each.label, "class_id": self.class_id(each.label)}
            for each in (self._project.answers([node]) if node in self._labels else [])
        ]

    def brief(self, node: str) -> dict[str, Any]:
        """The little that a list shows of a node. It may have left the graph."""
        position = self._graph.ids.find(node)
        if position is None:
            return {"node": node, "caption": "No longer in the graph", "picture": None}
        return {
            "node": node,
            "caption": caption(self._graph.kind, position),
            "picture": self._pixels(position),
        }

    def _group(self, edges: Edges, position: int, visible: Array) -> dict[str, Any]:
        def row(partner: int, details: dict[str, str]) -> dict[str, Any]:
            own_kind = edges.kind is self._graph.kind
            near = np.array([partner]) if own_kind else sharing(self._graph, edges, partner)
            labels = [self._known[at] for at in visible[np.isin(visible, near)].tolist() if at != position]
            return {
                "node": edges.kind.ids[partner],
                "caption": caption(edges.kind, partner),
                "details": list(details.items()),
                "label": labels[0] if own_kind and labels else None,
                "known": [] if own_kind else _commonest(labels, 2),
            }

        return {
            "title": edges.title,
            "total": len(edges),
            "totals": [(name, number(total)) for name, total in edges.totals.items() if len(edges) > 1],
            "rows": [row(*each) for each in edges.leading(EDGES)],
        }

    def _neighbourhood(self, position: int, visible: Array) -> dict[str, Any]:
        """A few neighbours, those with answers first, and the answers that lie one step beyond them."""
        graph = self._graph
        neighbours = graph.neighbours(position)
        answered = _common(visible, neighbours)
        others = _spread(neighbours, 2 * NEIGHBOURS)
        others = others[~_held(others, answered)]
        shown = _spread(answered, max(NEIGHBOURS - len(others), NEIGHBOURS * 2 // 3))
        shown = np.concatenate([shown, _spread(others, NEIGHBOURS - len(shown))])
        described, links = [], []
        for place, neighbour in enumerate(shown.tolist()):
            around = graph.neighbours(neighbour)
            links += [(place, shown.tolist().index(other)) for other in _among(shown[:place], around)]
            beyond = _common(visible, around)
            beyond = _spread(beyond[~_held(beyond, answered) & (beyond != position)], BEYOND)
            known = {
                "label": self._known[neighbour] if neighbour in answered else None,
                "degree": len(around),
                "beyond": [self._known[at] for at in beyond.tolist()],
            }
            described.append(self.brief(graph.ids[neighbour]) | known)
        return {
            "degree": len(neighbours),
            "known": _commonest((self._known[at] for at in answered.tolist()), 4),
            "shown": described,
            "links": links,
        }

    def _pixels(self, position: int) -> dict[str, Any] | None:
        if self._picture is None or self._graph.features is None:
            return None
        row = self._graph.features[[position]]
        row = (row if isinstance(row, np.ndarray) else row.toarray())[0]
        ink = 255 * (row - row.min()) / (np.ptp(row) or 1)
        return {"width": self._picture, "ink": ink.astype(int).tolist()}


def _commonest(labels: Iterable[Any], n: int) -> list[tuple[Any, int]]:
    return Counter(name for label in labels for name in names_in(label)).most_common(n)


def _common(first: Array, second: Array) -> Array:
    """Of two sorted arrays."""
    return _among(*sorted((first, second), key=len))


def _among(nodes: Array, ordered: Array) -> Array:
    return np.asarray(nodes[_held(nodes, ordered)])


def _held(nodes: Array, ordered: Array) -> Array:
    """Whether each occurs in the sorted array, which may be a hub's neighbours and is not read through."""
    nodes = nodes.astype(ordered.dtype)
    return np.asarray(ordered.searchsorted(nodes, "right") > ordered.searchsorted(nodes))


def _spread(nodes: Array, n: int) -> Array:
    """Up to `n` of them, evenly spaced."""
    return np.asarray(nodes if len(nodes) <= n else nodes[np.arange(n) * len(nodes) // max(n, 1)])
