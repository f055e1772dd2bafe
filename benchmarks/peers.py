"""The default's peers: scikit-activeml, GraphLearning and the published strategies, with linear models.

A peer picks its nodes once. Every model is then scored on those, and the best on the test nodes counts.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
import pandas as pd
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from benchmarks import protocol
from benchmarks.graphlearning_peer import ModelChange, one_of_each_class
from benchmarks.protocol import kept, settings, without_test_nodes
from whichnode import Graph, Learner
from whichnode.arrays import dense, unit_rows
from whichnode.graph.operators import normalised_adjacency
from whichnode.models.features import inputs
from whichnode.models.sgc import SGC
from whichnode.simulate.options import strategy_named
from whichnode.strategies import STRATEGIES

WIDTH, MANY_CLASSES = 256, 12
SAMPLE = 2_000  # candidates, for the methods that compare each with each
SCREENING, FINALISTS, SEEDS = 2, 3, 10  # every peer gets a few seeds, and a graph's best get all
WEIGHTED = ", TF-IDF"


@cache
def case(name):
    """A graph whose name ends in WEIGHTED has its words weighted so."""
    data = protocol.case(name.removesuffix(WEIGHTED))
    if name == data.name:
        return data
    words = TfidfTransformer(sublinear_tf=data.graph.features.data.min() >= 1).fit_transform(
        data.graph.features
    )
    return replace(data, graph=Graph(data.graph.adjacency, words))


@cache
def described(graph):
    """{name: rows}: the features on their leading axes, those propagated, and those at length one."""
    own, hop = inputs(graph), normalised_adjacency(graph)
    own = TruncatedSVD(WIDTH, random_state=0).fit_transform(own) if own.shape[1] > WIDTH else dense(own)
    spread = hop @ (hop @ own)
    return {"X": own, "Â²X": spread, "unit Â²X": unit_rows(spread)}


@dataclass(frozen=True)
class Logistic:
    """scikit-learn's, as a whichnode model."""

    rows: str
    strength: float

    def __str__(self):
        return f"{self.rows}, C = {self.strength:g}"

    def blank(self):
        return LogisticRegression(C=self.strength, tol=1e-3)

    def fit(self, graph, labels, seed):
        rows = described(graph)[self.rows]
        return Fitted(self.blank().fit(rows[labels.nodes], labels.values), rows)


@dataclass(frozen=True)
class Fitted:
    classifier: LogisticRegression
    rows: np.ndarray

    def probabilities(self, nodes):
        return self.classifier.predict_proba(self.rows[nodes])


LOGISTIC = [Logistic(rows, strength) for rows in ("X", "Â²X", "unit Â²X") for strength in (1, 10, 100, 1000)]
MODELS = {str(each): each for each in LOGISTIC} | {"`sgc`": SGC()}


@dataclass(frozen=True)
class ActiveML:
    """One of scikit-activeml's pool strategies, as a whichnode strategy."""

    name: str
    options: dict
    sample: int | None = None
    reads_labels: bool = True  # if not, it plans its whole budget at once, which suits it better
    logistic: Logistic | None = None

    def select(self, round, size):
        from skactiveml import pool
        from skactiveml.classifier import SklearnClassifier

        labels, candidates = round.labels, round.pool.sample(self.sample or len(round.pool), round.rng)
        if self.reads_labels and labels.n_classes < 2:
            return candidates[:size]
        nodes = np.concatenate([labels.nodes, candidates])
        x = described(round.graph)[self.logistic.rows][nodes]
        y = np.concatenate([labels.values, np.full(len(candidates), np.nan)])
        method = getattr(pool, self.name)(**self.options, random_state=int(round.rng.integers(2**31)))
        given = {"clf": SklearnClassifier(self.logistic.blank())} if self.reads_labels else {}
        batch = nodes[method.query(x, y, batch_size=size, **given)]
        return pd.unique(np.concatenate([batch, candidates]))[:size]  # BADGE can repeat a node


ACTIVE_ML = {
    "Margin": ActiveML("UncertaintySampling", {"method": "margin_sampling"}),
    "BADGE": ActiveML("Badge", {}, SAMPLE // 2),
    "FALCUN": ActiveML("Falcun", {}),
    **{f"TypiClust, k = {k}": ActiveML("TypiClust", {"k": k}, SAMPLE, False) for k in (5, 20)},
    **{
        f"MaxHerding, γ = {gamma}": ActiveML("MaxHerding", {"metric_dict": {"gamma": gamma}}, SAMPLE, False)
        for gamma in (1, 4)
    },
}
GRAPH_LEARNING = "MC-VOpt"
PUBLISHED = [*sorted(set(STRATEGIES.names()) - {"doctor-plus"}), "age:decay=0.9", "rim:influence=propagation"]
FAMILIES = {"scikit-activeml": [*ACTIVE_ML], "GraphLearning": [GRAPH_LEARNING], "Published": PUBLISHED}


class Contest:
    """All peers on one graph, at 20 labels a class."""

    def __init__(self, name):
        self._name = name

    @cached_property
    def by_chance(self):
        """Each model's accuracy on random labels."""
        return self._runs("random", None, SEEDS).mean()

    @cached_property
    def guide(self):
        """The model that peers pick by."""
        return max(LOGISTIC, key=lambda model: self.by_chance[str(model)])

    @cached_property
    def screened(self):
        """Each peer's accuracy with its best model."""
        peers = [peer for family in FAMILIES.values() for peer in family]
        return pd.Series({peer: self._runs(peer, self.guide, SCREENING).mean().max() for peer in peers})

    @cached_property
    def best(self):
        """The accuracy in each seed, named by the peer and its model."""
        finalists = self.screened.nlargest(FINALISTS).index
        runs = pd.concat({peer: self._runs(peer, self.guide, SEEDS) for peer in finalists}, axis=1)
        if case(self._name).graph.n_features > WIDTH:
            winner = runs.mean().idxmax()[0]
            for model, scores in self._runs(winner, self.guide, SEEDS, WEIGHTED).items():
                runs[winner, model + WEIGHTED] = scores
        return runs[runs.mean().idxmax()]

    def _runs(self, peer, guide, seeds, form=""):
        if case(self._name).n_classes >= MANY_CLASSES:
            seeds //= 2  # such runs are long, and differ little
        seeds = range(min(settings.seeds or seeds, seeds))
        return pd.DataFrame(_run(self._name + form, settings.tune, peer, guide, seed) for seed in seeds)


@kept
def _run(name, tune, peer, guide, seed):
    """{model: accuracy}."""
    data = without_test_nodes(case(name)) if tune else case(name)
    budget, batch = 20 * data.n_classes, 15 if data.n_classes >= MANY_CLASSES else 5
    if peer == GRAPH_LEARNING:
        nodes, guesses = _graph_learning(data, seed, budget, batch)
    else:
        nodes, guesses = _picks(data, peer, guide, seed, budget, batch), {}
    for title, model in MODELS.items():
        learner = Learner(data.graph, "random", model)
        learner.tell({node: data.truth[node] for node in nodes})
        guesses[title] = learner.predict(data.test).labels
    return {title: np.mean(each == data.truth[data.test]) for title, each in guesses.items()}


def _picks(data, peer, guide, seed, budget, batch):
    if peer in ACTIVE_ML:
        strategy = ActiveML(**vars(ACTIVE_ML[peer]) | {"logistic": guide})
        batch = batch if strategy.reads_labels else budget
    else:
        strategy = strategy_named(peer, budget=budget)
    learner = Learner(data.graph, strategy, guide or "sgc", candidates=data.pool, seed=seed)
    nodes = np.random.default_rng([seed, 2**31]).permutation(data.pool)[:2].tolist()  # as in `simulate`
    while nodes:
        learner.tell({node: data.truth[node] for node in nodes})
        nodes = learner.ask(min(batch, budget - len(learner.labels)))
    return list(learner.answers)


def _graph_learning(data, seed, budget, batch):
    peer, nodes = _laplace(data.graph), one_of_each_class(data.truth, data.pool, np.random.default_rng(seed))
    peer.start(nodes, data.truth[nodes], data.pool)
    while len(nodes) < budget:
        asked = peer.ask(min(batch, budget - len(nodes)))
        peer.tell(asked, data.truth[asked])
        nodes = np.append(nodes, asked)
    return nodes.tolist(), {"Laplace learning": peer.predict()[data.test]}


@cache
def _laplace(graph):
    return ModelChange(graph.adjacency, "model_change_var_opt")
