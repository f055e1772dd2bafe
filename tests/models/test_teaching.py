"""With the default strategy, other models learn from the default model's predictions."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from torch_geometric import nn

from tests.graphs import planted
from whichnode import Assessment, Graph, InputError, Learner
from whichnode.models import Table, sgc
from whichnode.strategies import STRATEGIES

BASE, TRUTH = planted(300)
# The words say little, so a model that has only nine answers to go on does badly.
WORDS = sp.csr_array(np.random.default_rng(0).random((300, 300)) < 0.03 + 0.02 * (TRUTH[:, None] == TRUTH))
GRAPH = Graph(BASE.adjacency, WORDS)
ANSWERS = {node: "cab"[TRUTH[node]] for node in range(9)}
MODELS = {
    **{name: name for name in ("sgc", "gcn", "appnp", "graphsage")},
    "module": nn.GCN(-1, 16, 2, 3),
    "logistic": LogisticRegression(),
    "no weights": KNeighborsClassifier(1),
}


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)


def told(model=None, strategy="doctor-plus", answers=ANSWERS):
    learner = Learner(GRAPH, strategy, model)
    learner.tell(answers)
    return learner


def agreement(learner):
    return np.mean(learner.predict().labels == told().predict().labels)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_taught_model_comes_closer_to_the_default_than_one_that_is_not(model):
    alone = told(model, STRATEGIES.create("doctor-plus", teaches=False))
    assert agreement(told(model)) > max(0.96, agreement(alone))
    assert np.array_equal(alone.predict().probabilities, told(model, "doctor").predict().probabilities)


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
@pytest.mark.parametrize("classes", ["abc", "ab"])
def test_the_model_that_is_taken_away_predicts_the_same(model, classes):
    learner = told(model, answers={node: name for node, name in ANSWERS.items() if name in classes})
    trained, inputs, names = learner.trained()
    if isinstance(trained, torch.nn.Module):
        logits = trained(inputs, GRAPH.to_pyg().edge_index).detach()
        found = logits[:, : len(names)].softmax(dim=1).numpy()
    else:
        found = trained.predict_proba(inputs)
    assert names == learner.classes
    np.testing.assert_allclose(found[9:], learner.predict().probabilities[9:], atol=1e-3)


def test_soft_labels_are_the_answers_and_the_default_predictions():
    soft, expected = told("sgc", "margin").soft_labels(), told().predict()
    np.testing.assert_allclose(soft.probabilities, expected.probabilities, atol=1e-6)
    assert soft.classes == expected.classes and (soft.weights[:9] == 1).all() and (soft.weights[9:] < 1).all()


def test_what_cannot_be_taken_away_is_refused():
    for learner in told(), told("sgc", answers={0: "a"}):
        with pytest.raises(InputError, match="no estimator or module"):
            learner.trained()
    with pytest.raises(InputError, match="two classes"):
        told(answers={0: "a"}).soft_labels()
    with pytest.raises(InputError, match="for classification"):
        Learner(GRAPH, task="regression").soft_labels()


class Copier:
    """Gives each node the label that it was taught."""

    def fit(self, graph, labels, seed):
        table = np.zeros((graph.n_nodes, labels.n_classes))
        table[labels.nodes, labels.values] = 1
        return Table(table)


def test_an_audit_is_scored_by_a_teacher_that_never_saw_it():
    noise = np.random.default_rng(0).integers(3, size=100).tolist()
    learner = told(Copier(), answers=dict(enumerate(noise)))
    assert learner.outputs(np.arange(100)).argmax(axis=1).tolist() == learner.labels.values.tolist()
    assert Assessment(learner, range(60)).accuracy.high < 0.6


@pytest.mark.parametrize("model", ["sgc", LogisticRegression()])
def test_hints_reach_a_taught_model(model):
    learner = Learner(GRAPH, model=model)
    learner.hint({node: [TRUTH[node], "never first"] for node in range(100)})
    found = learner.predict()
    assert np.mean(found.labels == TRUTH) > 0.9 and set(found.sources) == {"hint"}


def test_sgc_finds_the_same_without_working_out_its_rows(monkeypatch):
    explicit = told("sgc").predict().probabilities
    monkeypatch.setattr(sgc, "MOST_ROWS", 0)
    np.testing.assert_allclose(told("sgc").predict().probabilities, explicit, atol=0.03)


@pytest.mark.parametrize("strategy", ["doctor-plus", "random"])
def test_a_classifier_sees_a_nodes_own_columns(strategy):
    x = np.random.default_rng(0).normal(size=(300, 8))
    learner = Learner(Graph(BASE.adjacency, x), strategy, RandomForestClassifier(30))
    learner.tell({node: x[node, 0] > 0 for node in range(150)})
    assert np.mean(learner.predict().labels == (x[:, 0] > 0)) > 0.96
