"""Fits the sources to the settled answers, weighs them against the posterior, and remembers the result."""

from dataclasses import replace
from hashlib import blake2b
from typing import Any

import numpy as np

from whichnode.arrays import Array, row_blocks
from whichnode.bayes import stacking
from whichnode.fitted import packed, unpacked
from whichnode.graph import Graph
from whichnode.graph.grown import Grown
from whichnode.graph.newcomers import Newcomers
from whichnode.models.bayes.fit import BayesFit
from whichnode.models.bayes.leaving_out import LeavingOut
from whichnode.progress import track
from whichnode.sources.base import Source
from whichnode.sources.blend import Blend
from whichnode.sources.hints import Hinting
from whichnode.sources.hints.prior import HintPrior
from whichnode.sources.settled import settled
from whichnode.sources.trial import Verdict, fitted_sources, tried
from whichnode.tasks import Labels, task_named
from whichnode.tasks.base import classes_in
from whichnode.views import basis

VERSION = 3  # part of the cache keys: raise it with any change to the sources or their weighing
FEWEST_MEMBERS = 5  # a class with fewer answers is left to the posterior
NEEDED = 4  # blends at a time: for the answers, for the advice and for the folds of an audit
MOST_JUDGES = 5_000  # answers that the shares are fitted to


def blend_for(graph: Graph, labels: Labels, hinting: Hinting, kind: type[BayesFit]) -> Blend:
    """It depends on the settled answers alone, so it is the same whether it is remembered or made again.

    Where rows were added, the sources stay those of the graph before, and of the answers for its nodes.
    """
    base = graph.base
    if graph is not base:
        labels, hinting = labels.only(labels.nodes < base.n_nodes), hinting.before(base.n_nodes)
    if not len(numbers := settled(labels, base.n_nodes)):
        return Blend()
    known, columns = _renumbered(labels, numbers)
    hinting = hinting.renumbered(columns[: known.n_classes])
    digest = blake2b(f"{VERSION} {basis.VERSION} {labels.task} {hinting.key}".encode(), digest_size=12)
    digest.update(known.nodes.tobytes() + known.values.tobytes())
    key = digest.hexdigest()
    stored: Blend = unpacked(
        base.cache.recent("blend", key, lambda: packed(_blend(base, known, hinting, kind)), NEEDED)
    )

    def guess(newcomers: Newcomers) -> dict[str, Array]:
        """Only tables are stored, so the sources are fitted again, and the latest are held in memory."""
        held: dict[str, Any] = base.cache.get("sources", dict)
        if (found := held.get(key)) is None:
            fit = kind(base, known, hinting)
            sources = [each for each in _sources(base, hinting, kind) if each.name in stored.shares]
            found = (
                fit,
                {each.name: each.fit(known.nodes, fit.targets[:, stored.columns]) for each in sources},
            )
            held.clear()
            held[key] = found
        return {name: found[0].as_values(each(newcomers), stored.columns) for name, each in found[1].items()}

    blend = replace(stored, columns=columns[stored.columns], guess=guess if stored.shares else None)
    if not (isinstance(graph, Grown) and blend.shares and len(graph.newcomers)):
        return blend
    nodes, rows = (
        graph.newcomers.nodes,
        graph.cache.recent("guesses", key, lambda: guess(graph.newcomers), NEEDED),
    )
    unseen = ~np.isin(nodes, known.nodes)  # the others keep their held-out guesses
    return blend.patched(nodes[unseen], {name: each[unseen] for name, each in rows.items()})


def _sources(graph: Graph, hinting: Hinting, kind: type[BayesFit]) -> list[Source]:
    return fitted_sources(graph, HintPrior(graph, hinting, kind.exclusive).as_columns)


def _renumbered(labels: Labels, numbers: Array) -> tuple[Labels, Array]:
    """Those answers alone, and for each of their columns the one that it has among all the answers."""
    task = task_named(labels.task)
    _, firsts, alike = np.unique(labels.values[numbers], True, True, axis=0)
    given = [task.decoded(value, range(labels.n_classes)) for value in labels.values[numbers[firsts]]]
    classes = classes_in(task, (given[at] for at in np.argsort(firsts)))
    known = Labels(labels.nodes[numbers], task.encoded(given, classes)[alike], len(classes), labels.task)
    return known, np.array(classes or [0])


def _blend(graph: Graph, labels: Labels, hinting: Hinting, kind: type[BayesFit]) -> Blend:
    sources = _sources(graph, hinting, kind)
    if not (sources := [each for each in sources if each.suits(len(labels), max(labels.n_classes, 1))]):
        return Blend()
    fit = kind(graph, labels, hinting)
    targets, own = fit.targets, LeavingOut(fit).scores(fit.targets)
    columns = np.flatnonzero((targets > targets.min(axis=0)).sum(axis=0) >= FEWEST_MEMBERS)
    if not len(columns):
        return Blend()

    def widened(guesses: Array) -> Array:
        whole = own.copy()
        whole[:, columns] = guesses
        return whole

    def weigh(verdicts: list[Verdict], numbers: Array) -> Array:
        judges, odds = numbers[:MOST_JUDGES], np.array([1, *(each.source.odds for each in verdicts)])
        guesses = np.array([own[judges], *(widened(each.held_out)[judges] for each in verdicts)])
        return stacking.shares(guesses, targets[judges], odds, fit.misfit)[1:]

    verdicts = tried(sources, labels.nodes, targets[:, columns], weigh)
    mixed = own + sum(share * (widened(held_out) - own) for _, share, held_out in verdicts)
    return Blend(
        {source.name: share for source, share, _ in verdicts},
        {source.name: _table(graph, fit, source, columns, held_out) for source, _, held_out in verdicts},
        columns,
        float(np.square(mixed - targets).sum() / np.square(own - targets).sum()),
    )


def _table(graph: Graph, fit: BayesFit, source: Source, columns: Array, held_out: Array) -> Array:
    guess = source.fit(fit.labels.nodes, fit.targets[:, columns])
    table = np.empty((graph.n_nodes, len(columns)), np.float16 if fit.labels.n_classes else np.float32)
    for block in track(list(row_blocks(graph.n_nodes)), f"Asking the source {source.name!r}, block"):
        table[block] = fit.as_values(guess(np.arange(block.start, block.stop)), columns)
    table[fit.labels.nodes] = fit.as_values(held_out, columns)
    return table
