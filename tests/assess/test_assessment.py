import numpy as np
import pytest

from tests.graphs import awkward, planted
from whichnode import InputError, Learner
from whichnode.assess import Assessment
from whichnode.models.bayes import Bayes

GRAPH, TRUTH = planted(600, features=2, ids=[f"n{number}" for number in range(600)])


def taught(n, **options):
    learner = Learner(GRAPH, **options)
    learner.tell({f"n{number}": TRUTH[number] for number in range(n)})
    return learner


def test_flipped_answers_rank_first_with_their_true_class():
    learner = taught(120)
    flipped = {f"n{number}": (TRUTH[number] + 1) % 3 for number in (5, 40, 77, 102)}
    learner.tell(flipped)
    top = Assessment(learner).suspects[:4]
    assert {each.node: each.label for each in top} == flipped
    assert all(each.suggested == TRUTH[int(each.node[1:])] and each.chance > 0.3 for each in top)
    assert "n5" not in [each.node for each in Assessment(learner, audited=["n5"]).suspects]
    assert "n5" not in [each.node for each in Assessment(learner, confirmed=["n5"]).suspects]


def test_a_rare_answer_is_not_suspect_for_being_rare():
    learner = Learner(planted(1500)[0])
    rare = np.random.default_rng(0).random(500) < 0.04
    learner.tell(dict(enumerate(np.where(rare, "banned", "ok"))))
    assert [each for each in Assessment(learner).suspects if each.label == "banned"] == []


def test_a_mistyped_quantity_ranks_first():
    learner = taught(120, task="regression")
    learner.tell({"n7": 10.0})
    first = Assessment(learner).suspects[0]
    assert first.node == "n7" and first.chance > 0.9 and first.suggested < 2.5


def test_the_weights_of_all_answers_add_up_to_the_prediction():
    learner = taught(30)
    influences = Assessment(learner).why_predicted("n400", n=30)
    fit = Bayes().fit(GRAPH, learner.labels)
    total = sum(each.weight * fit.targets[int(each.node[1:])] for each in influences)
    np.testing.assert_allclose(total, fit.scores(np.array([400]))[0], atol=1e-3)
    assert influences[0].label == learner.predict(["n400"]).labels[0]
    assert "n3" not in [each.node for each in Assessment(learner).why_predicted("n3")]


def test_a_node_is_worth_less_the_more_is_known():
    blank, late = Assessment(taught(0)).why_asked("n500"), Assessment(taught(300)).why_asked("n500")
    assert blank.unknown == pytest.approx(1, abs=1e-3) and "Few answers" in blank.reason
    assert late.unknown < 0.5 and late.reach < blank.reach
    with pytest.raises(InputError, match="no node"):
        Assessment(taught(0)).why_asked("stranger")


def test_a_graph_without_features_relies_on_its_edges():
    assert Assessment(Learner(planted(features=0)[0])).relies_on == "the edges alone (100%)"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("name", awkward())
def test_every_figure_is_finite_on_awkward_graphs(name, task):
    graph = awkward()[name]
    for n in {0, 1, graph.n_nodes * 3 // 4, graph.n_nodes}:
        learner = Learner(graph, task=task)
        learner.tell({node: node % 2 for node in range(n)}, picked=range(n))
        found = Assessment(learner, range(n))
        parts = [found.accuracy, found.error, found.baseline, found.advice, found.why_asked(0)]
        parts += found.suspects + found.why_predicted(0)
        figures = [value for part in parts if part for value in vars(part).values() if type(value) is float]
        assert figures and np.isfinite(figures).all()
        assert found.relies_on
