"""The map: a fixed sample of the nodes, laid out so that those the model takes for alike lie together."""

from collections.abc import Container
from typing import Any

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.graph.surroundings import caption
from whichnode.learner import Learner
from whichnode.views import default_basis

POINTS, LINKS, AXES = 1_000, 2_000, 30


def atlas(learner: Learner, hidden: Container[str]) -> dict[str, Any]:
    """The `hidden` nodes are an audit's, and get no prediction."""
    graph = learner.graph
    layout = graph.cache.arrays("map-1", lambda: _layout(graph))
    guess = learner.predict(graph.ids.at(layout["nodes"]))
    places = layout["places"].round(4).tolist()
    points = [
        {
            "node": node,
            "caption": caption(graph.kind, position)[:80],
            "x": x,
            "y": y,
            "label": None if source == "none" or (node in hidden and source != "human") else label,
            "answered": source == "human",
        }
        for node, position, (x, y), label, source in zip(
            guess.ids,
            layout["nodes"].tolist(),
            places,
            guess.labels.tolist(),
            guess.sources.tolist(),
            strict=True,
        )
    ]
    return {"points": points, "links": layout["links"].tolist()}


def _layout(graph: Graph) -> dict[str, Array]:
    """It depends on no answer, so the nodes stay in their places while their colours change."""
    from sklearn.manifold import TSNE

    rng = np.random.default_rng(0)
    nodes = np.sort(rng.choice(graph.n_nodes, min(POINTS, graph.n_nodes), replace=False))
    rows = default_basis(graph).rows(nodes)
    left, sizes, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    places = rng.normal(0, 1e-3, (len(nodes), AXES))  # sets equal nodes apart
    places[:, : len(sizes)] += (left * sizes)[:, :AXES]
    if len(nodes) > 5:
        places = TSNE(perplexity=min(25, len(nodes) / 3), max_iter=400, random_state=0).fit_transform(places)
    places = places[:, :2].astype(float)
    links = np.argwhere(np.triu(graph.links[nodes][:, nodes].toarray()))
    return {
        "nodes": nodes,
        "places": (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(min=1e-9),
        "links": rng.permutation(links)[:LINKS],
    }
