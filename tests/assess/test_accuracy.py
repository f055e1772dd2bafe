import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graphs import awkward, planted
from whichnode import InputError, Learner
from whichnode.assess import Assessment, draw_audit
from whichnode.assess.accuracy import CALIBRATED, UNCALIBRATED, Trials, share_right
from whichnode.assess.quantities import mean_size
from whichnode.assess.snapshot import Snapshot
from whichnode.models import Labels, Table
from whichnode.models.bayes import Bayes


def audited_learner(n=40, **options):
    graph, truth = planted(600)
    learner = Learner(graph, **options)
    learner.tell({node: truth[node] for node in learner.ask(12)})
    audit = draw_audit(learner, n)
    learner.tell({node: truth[node] for node in audit})
    return learner, audit, truth


def alike(right, confidence):
    return Trials(right, confidence, np.ones(len(right)))


class Memoriser:
    """Right on the nodes it was taught, and always class 0 elsewhere."""

    def fit(self, graph, labels, seed):
        table = np.full((graph.n_nodes, labels.n_classes), 0.1)
        table[:, 0] = 0.2
        table[labels.nodes, labels.values] = 9
        return Table(table / table.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("name", ["planted", "components and isolated nodes"])
def test_left_out_scores_match_a_refit_without_each_answer(name, monkeypatch):
    monkeypatch.setattr("whichnode.models.bayes.fit.FEWEST", 1000)  # the blocks keep their weights
    learner = Learner(awkward()[name])
    learner.tell({node: node % 2 for node in [0, 1, 2, 3, 5, 6, 10, 11, 20, 31, 32]})
    default, labels = Snapshot(learner).default, learner.labels
    for each, found in enumerate(default.scores(default.fit.targets)):
        others = Labels(np.delete(labels.nodes, each), np.delete(labels.values, each), 2)
        np.testing.assert_allclose(
            found, Bayes().fit(learner.graph, others).scores(labels.nodes)[each], atol=1e-3
        )


@pytest.mark.parametrize(("overconfidence", "scale"), [(0.25, CALIBRATED), (1, UNCALIBRATED)])
def test_the_interval_covers_nine_in_ten_though_models_misjudge_themselves(overconfidence, scale):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(600):
        logits, shift = rng.normal(1.5, 1.3, 1040), rng.normal(overconfidence, 1)
        confidence, right = 1 / (1 + np.exp(-logits)), logits - shift > rng.logistic(size=1040)
        found = share_right(alike(right[:40], confidence[:40]), confidence[40:], 1000, scale)
        covered.append(found.low <= right[40:].mean() <= found.high)
    assert 0.88 <= np.mean(covered) <= 0.95


def test_the_estimate_is_for_the_nodes_that_are_left():
    confidence = np.tile([0.5, 0.95], 200)
    right = np.random.default_rng(0).random(400) < confidence
    assert share_right(alike(right, confidence), np.full(1000, 0.95), 1000).estimate == pytest.approx(
        0.95, abs=0.04
    )


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), min_size=5, max_size=300), st.integers(1, 10**7))
def test_the_interval_is_ordered_and_never_certain(audit, population):
    right, confidence = map(np.array, zip(*audit, strict=True))
    found = share_right(alike(right, confidence), confidence[:population], population)
    assert 0 <= found.low <= found.estimate <= found.high <= 1
    assert 0 < found.estimate < 1


def test_no_audit_gives_no_figure_and_says_so():
    learner, audit, _ = audited_learner()
    assert Assessment(learner).accuracy is None
    assert "No audit yet" in Assessment(learner).no_estimate
    assert "Only 2" in Assessment(learner, audit[:2]).no_estimate
    assert Assessment(learner, audit + learner.ask(3)).accuracy.audited == 40


def test_one_class_gives_no_figure_and_no_advice_to_stop():
    learner = Learner(planted(600)[0])
    audit = draw_audit(learner, 300)
    learner.tell(dict.fromkeys(audit, "shop"))
    assessment = Assessment(learner, audit)
    assert assessment.accuracy is None
    assert not assessment.advice.stop


def test_a_model_is_never_scored_on_what_it_was_taught():
    learner, audit, _ = audited_learner(90, strategy="random", model=Memoriser())
    found = Assessment(learner, audit).accuracy
    assert found.low < 1 / 3 < found.high < 0.5


def test_random_answers_are_not_called_accurate():
    learner = Learner(planted(600)[0])
    audit = draw_audit(learner, 150)
    learner.tell(dict(zip(audit, np.random.default_rng(0).integers(3, size=150), strict=True)))
    assert Assessment(learner, audit).accuracy.high < 0.5


def test_regression_gives_the_error_in_the_answers_unit():
    learner, audit, truth = audited_learner(100, task="regression")
    learner.tell({node: 500 + 1000 * value for node, value in learner.answers.items()})
    rest = learner.pool().nodes
    real = np.abs(learner.predict(rest).labels - 500 - 1000 * truth[rest]).mean()
    assessment = Assessment(learner, audit)
    assert assessment.accuracy is None
    assert assessment.error.estimate == pytest.approx(real, rel=0.25)


def test_the_error_interval_covers_skewed_errors():
    audits = np.random.default_rng(0).exponential(size=(1000, 40))
    found = [mean_size(errors, np.ones(40), 10**6) for errors in audits]
    assert 0.89 < np.mean([each.low < 1 < each.high for each in found]) < 0.95


def test_an_audit_draws_evenly_from_the_open_candidates():
    graph = planted(30)[0]
    drawn = []
    for seed in range(300):
        learner = Learner(graph, candidates=range(12), seed=seed)
        learner.tell({0: "a"})
        drawn += draw_audit(learner, 3, pending=[1])
    counts = np.bincount(drawn)
    assert len(counts) == 12 and not counts[:2].any() and counts[2:].min() > 65
    with pytest.raises(InputError, match="whole number"):
        draw_audit(learner, -1)


def test_a_model_that_is_certain_needs_a_large_audit_to_be_believed():
    def low(n):
        return share_right(alike(np.ones(n, bool), np.full(n, 0.999)), np.full(1000, 0.999), 10**5).low

    assert low(10) < 0.92 and low(300) > 0.98


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_no_audit_answer_bears_on_the_prediction_that_it_scores(task):
    def held_out(learner):
        assessment = Assessment(learner, audit)
        folds = assessment._audit.folds(assessment._snapshot)
        return {node: fit.predict([node]).columns() for fit, nodes in folds for node in nodes.tolist()}

    learner, audit, truth = audited_learner(20, task=task)
    before = held_out(learner)
    learner.tell({audit[0]: (truth[audit[0]] + 1) % 3})
    after = held_out(learner)
    np.testing.assert_equal(after[audit[0]], before[audit[0]])
    with pytest.raises(AssertionError):
        np.testing.assert_equal(after, before)


class Contrary:
    """A strategy that teaches its model the wrong class for every node."""

    def select(self, round, size):
        return round.pool.sample(size, round.rng)

    def teach(self, round):
        labels = round.labels
        return Labels(labels.nodes, (labels.values + 1) % labels.n_classes, labels.n_classes)


def test_the_figure_is_that_of_the_model_as_it_was_taught():
    learner, audit, truth = audited_learner(60, strategy=Contrary())
    rest, found = learner.pool().nodes, Assessment(learner, audit)
    assert np.mean(learner.predict(rest).labels == truth[rest]) < 0.1
    assert found.accuracy.high < 0.2 and not found.baseline.beaten


def test_the_baseline_is_the_commonest_class_of_the_graph_not_of_the_answers():
    graph, groups = planted(600, classes=4)
    truth, learner = np.where(groups == 0, "bot", "shop"), Learner(graph)
    audit = draw_audit(learner, 40)
    learner.tell({node: truth[node] for node in [*audit, *range(0, 240, 4)]})
    found = Assessment(learner, audit)
    assert (found.baseline.label, found.baseline.beaten, found.notes) == ("shop", True, [])
    assert found.baseline.estimate == pytest.approx(np.mean(truth[learner.pool().nodes] == "shop"), abs=0.06)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_model_of_random_answers_seldom_beats_the_baseline(task):
    graph, beaten = planted(600)[0], 0
    for seed in range(20):
        learner, truth = (
            Learner(graph, seed=seed, task=task),
            np.random.default_rng(seed).integers(3, size=600),
        )
        audit = draw_audit(learner, 60)
        learner.tell({node: truth[node] for node in audit})
        found = Assessment(learner, audit)
        assert found.baseline.beaten or "no better than always answering" in found.notes[0]
        beaten += found.baseline.beaten
    assert beaten <= 2


def half_known():
    """A learner that is right on the first 600 nodes, and guesses on the others."""
    graph, truth = planted(1200)
    truth[600:] = np.random.default_rng(0).integers(3, size=600)
    learner = Learner(graph)
    learner.tell({node: truth[node] for node in range(210)})
    return learner, truth


def test_the_figure_leaves_out_the_nodes_that_no_audit_could_draw():
    learner, truth = half_known()
    for unlikely in (0, 1e-3):
        found = Assessment(learner, range(200), chances=np.repeat([1, unlikely], 600))
        assert found.left_out == 600 and "leaves out 600 nodes" in found.notes[0]
        assert found.accuracy.estimate > 0.95
    learner.tell({node: truth[node] for node in range(600)})
    assert Assessment(learner, range(200), chances=np.repeat([1, 0], 600)).accuracy is None
    with pytest.raises(InputError, match="each of the 1,200 nodes"):
        Assessment(learner, chances=np.ones(5))


def test_audit_answers_weigh_by_their_chance_and_the_interval_widens():
    learner, truth = half_known()
    learner.tell({node: truth[node] for node in range(600, 630)})
    audit, rest = [*range(210), *range(600, 630)], learner.pool().nodes
    plain, weighted = (
        Assessment(learner, audit, chances=chances).accuracy for chances in (None, np.repeat([7, 1], 600))
    )
    assert weighted.low < np.mean(learner.predict(rest).labels == truth[rest]) < weighted.high < plain.low
    assert weighted.high - weighted.low > 1.8 * (plain.high - plain.low)
    assert Assessment(learner, audit, chances=np.full(1200, 0.2)).accuracy.estimate == pytest.approx(
        plain.estimate
    )


def test_the_error_interval_reaches_the_tail_of_a_skewed_amount():
    graph, groups = planted(600)
    covered = []
    for seed in range(40):
        truth = np.exp(groups + 1.5 * np.random.default_rng(seed).normal(size=600))
        learner = Learner(graph, seed=seed, task="regression")
        audit = draw_audit(learner, 40)
        learner.tell({node: truth[node] for node in [*audit, *range(60)]})
        rest, found = learner.pool().nodes, Assessment(learner, audit).error
        covered.append(found.low < np.abs(learner.predict(rest).labels - truth[rest]).mean() < found.high)
    assert np.mean(covered) >= 0.85
