import re

import numpy as np
import pytest

from tests.graphs import planted
from whichnode import Assessment, Learner, draw_audit
from whichnode.models import Table

GRAPH, TRUTH = planted(900, features=2)


def label(learner, n, truth=TRUTH):
    for _ in range(n // 10):
        learner.tell({node: truth[node] for node in learner.ask(10)})
    return learner


def audit(learner, n=40, truth=TRUTH):
    nodes = draw_audit(learner, n)
    learner.tell({node: truth[node] for node in nodes})
    return nodes


def advice(learner, *audited, **options):
    found = Assessment(learner, *audited, **options).advice
    assert re.fullmatch(r"[A-Z][a-z ]+: .+\.", found.reason)
    return found


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_it_is_to_go_on_early_and_to_stop_once_the_curve_is_flat(task):
    learner = Learner(GRAPH, task=task)
    assert advice(learner).reason.startswith("Start labelling")
    assert advice(label(learner, 10)).gain is None
    early, late = advice(label(learner, 10)), advice(label(learner, 280), worth=0.01)
    assert not early.stop and late.stop and "Only an audit" in late.reason
    assert 0 <= late.gain < early.gain
    assert not advice(learner, worth=0).stop
    learner.skip(range(900))
    assert advice(learner).reason.startswith("No node is left")


def test_classes_that_keep_turning_up_hold_off_the_stop():
    learner = label(Learner(GRAPH), 100)
    assert advice(learner, worth=1).stop and advice(learner).new_class_chance < 0.1
    learner.tell({node: f"rare {node}" for node in learner.ask(4)})
    assert not advice(learner, worth=1).stop and advice(learner).new_class_chance > 0.5


def test_a_declared_class_without_an_answer_is_named():
    found = advice(label(Learner(GRAPH, classes=[0, 1, 2, "bot"]), 30))
    assert found.unseen == ["bot"] and "'bot'" in found.reason


def test_imported_answers_earn_a_stop_only_with_picks_and_an_audit():
    learner = Learner(GRAPH)
    learner.tell({node: TRUTH[node] for node in range(450) if TRUTH[node] != 2})
    assert not advice(learner).stop and "picked none" in advice(learner).reason
    assert "did not pick" in advice(label(learner, 120), worth=1).reason
    assert advice(learner, audit(learner), worth=1).stop


def test_a_class_that_only_the_latest_picks_found_is_still_being_learnt():
    learner = Learner(GRAPH)
    learner.tell({node: TRUTH[node] for node in range(450) if TRUTH[node] != 2}, picked=range(0, 90, 3))
    learner.tell(dict.fromkeys(range(2, 60, 3), 2), picked=range(2, 60, 3))
    assert advice(learner, worth=1).reason == "Keep labelling: the model is still learning 2."


def test_a_rare_class_holds_off_the_stop_until_its_members_are_found():
    graph, groups = planted(1500, classes=50, features=3)
    truth, learner = groups == 0, Learner(graph)
    learner.tell({0: True})
    drawn = audit(learner, 20, truth)
    assert not advice(label(learner, 20, truth), drawn).stop
    # A stop needs five answers of a rare class, and picks may bring fewer once the model is sure of it.
    learner.tell(dict.fromkeys(np.flatnonzero(truth)[:5].tolist(), True))
    while not advice(label(learner, 20, truth), drawn).stop:
        assert len(learner.answers) < 400
    assert np.mean(learner.predict().labels[truth]) >= 0.9


def test_a_class_that_nothing_predicts_never_reads_as_success():
    truth = np.where(np.random.default_rng(0).random(3000) < 0.03, "banned", "ok")
    learner = label(Learner(planted(3000)[0]), 200, truth)
    found = Assessment(learner, audit(learner, 40, truth))
    assert not found.advice.stop
    assert found.advice.reason.startswith(
        "Labelling is not helping: after 200 picks the model finds no 'banned'"
    )
    assert found.notes == [
        "This is no better than always answering 'ok'.",
        "No unlabelled node is predicted 'banned'.",
    ]
    assert found.baseline.estimate == pytest.approx(found.accuracy.estimate)


def test_no_stop_while_an_audit_shows_no_lead_or_leaves_many_nodes_out():
    noise = np.random.default_rng(0).integers(3, size=900)
    learner = label(Learner(GRAPH), 100, noise)
    assert "no better than always" in advice(learner, audit(learner, 60, noise), worth=1).reason
    learner = label(Learner(GRAPH), 100)
    drawn = audit(learner)
    assert advice(learner, drawn, worth=1).stop
    assert "Audit again" in advice(learner, drawn, chances=np.repeat([1, 0], 450), worth=1).reason


class Restless:
    """Sure of itself, and of another mind after each answer."""

    def fit(self, graph, labels, seed):
        guesses = np.random.default_rng(labels.nodes).integers(labels.n_classes, size=graph.n_nodes)
        return Table(np.eye(labels.n_classes)[guesses])


def test_the_advice_describes_the_model_in_use():
    settled, restless = (advice(label(Learner(GRAPH, model=model), 200)) for model in ("bayes", Restless()))
    assert settled.stop and not restless.stop and restless.gain > 0.05


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_an_import_gives_the_same_whether_sorted_or_shuffled(task):
    def outcome(nodes):
        learner = Learner(GRAPH, classes=[0, 1, 2], task=task)
        learner.tell({node: TRUTH[node] for node in nodes})
        found = Assessment(learner, audit(label(learner, 40)))
        return learner.predict().columns(), learner.ask(5), found.advice, found.accuracy, found.error

    np.testing.assert_equal(
        outcome(np.argsort(TRUTH[:400])), outcome(np.random.default_rng(0).permutation(400))
    )


def test_the_order_of_a_few_imported_answers_does_not_bear_on_the_confidence():
    def confidence(nodes):
        learner = Learner(GRAPH)
        learner.tell({node: TRUTH[node] for node in nodes})
        return learner.predict().confidence

    # The weights are fitted to the first 93 answers, which here are all of them.
    np.testing.assert_allclose(confidence(np.argsort(TRUTH[:93])), confidence(range(93)), atol=1e-3)
