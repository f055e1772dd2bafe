"""The screen for leaked labels, for a graph that was made before its labels were known."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from whichnode.graph import Graph
from whichnode.graph.kinds import SENTENCES, WORDS
from whichnode.graph.leaks import Part, kept_columns
from whichnode.io.arrow import unpacked
from whichnode.io.building.assembly import similar
from whichnode.io.building.leaks import by_position, coded_cells, screen_for
from whichnode.io.building.recipe import Recipe
from whichnode.io.table import listed
from whichnode.notices import notify


def without_leaks(graph: Graph, find_labels: Callable[[], Mapping[Any, Any]], regression: bool) -> Graph:
    """Less the labelled kind's features and readable columns that copy the labels; else the same object."""
    kind, recipe = graph.kind, Recipe.of(graph)
    if recipe and (recipe.screened or recipe.schema.get("keep")):
        return graph
    known = by_position(find_labels(), unpacked(graph.ids.texts))
    screen = replace(screen_for(len(kind), {}, known, [], regression), labelled=None)
    parts = [Part(name, group.matrix) for name, group in kind.features.items()]
    parts += [Part(name, coded_cells(unpacked(cells))[:, None]) for name, cells in kind.columns.items()]
    stays = screen.sift(parts, np.arange(len(kind)))
    if not screen.left_out:
        return graph
    notify(f"Left out as a copy of the labels: {listed([*screen.left_out])}.")
    kept = dict(zip(kind.features, stays, strict=False))
    if (featuriser := recipe and recipe.featurisers.get(kind.name)) and featuriser.sentences:
        is_clean = kept[WORDS].all() and screen.left_out.keys().isdisjoint(featuriser.sentences.columns)
        kept[SENTENCES] &= is_clean  # each of its numbers holds a little of every word
    features = {
        name: group._replace(matrix=kept_columns(group.matrix, kept[name]))
        for name, group in kind.features.items()
        if kept[name].any()
    }
    columns = {
        name: cells
        for (name, cells), stay in zip(kind.columns.items(), stays[len(kept) :], strict=True)
        if stay.all()
    }
    clean = graph.with_kind(replace(kind, features=features, columns=columns))
    if recipe:
        if not recipe.headings:  # its edges were made from the features
            clean = Graph.from_relations(
                [clean.kind], similar(clean.kind, recipe.schema.get("neighbours", 10), [])
            )
        if kind.name in recipe.featurisers:
            recipe.featurisers[kind.name].drop(kept)
        clean.recipe = recipe.arrays()
    return clean
