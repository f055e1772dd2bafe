import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graphs import awkward, planted
from whichnode import InputError, Learner
from whichnode.assess import Assessment, draw_audit
from whichnode.assess.accuracy import CALIBRATED, UNCALIBRATED, mean_size, share_right
from whichnode.assess.evidence import Evidence
from whichnode.models import Labels
from whichnode.models.bayes import BayesFit


def audited_learner(n=40, **options):
    graph, truth = planted(600)
    learner = Learner(graph, **options)
    learner.tell({node: truth[node] for node in learner.ask(12)})
    audit = draw_audit(learner, n)
    learner.tell({node: truth[node] for node in audit})
    return learner, audit, truth


class Memoriser:
    """Right on the nodes it was taught, and always class 0 elsewhere."""

    def fit(self, graph, labels, seed):
        self.table = np.full((graph.n_nodes, labels.n_classes), 0.1)
        self.table[:, 0] = 0.2
        self.table[labels.nodes, labels.values] = 9
        return self

    def probabilities(self, nodes):
        return self.table[nodes] / self.table[nodes].sum(axis=1, keepdims=True)


@pytest.mark.parametrize("name", ["planted", "components and isolated nodes"])
def test_left_out_scores_match_a_refit_without_each_answer(name, monkeypatch):
    monkeypatch.setattr("whichnode.models.bayes.FEWEST", 1000)  # the blocks keep their weights
    learner = Learner(awkward()[name])
    learner.tell({node: node % 2 for node in [0, 1, 2, 3, 5, 6, 10, 11, 20, 31, 32]})
    evidence, labels = Evidence(learner), learner.labels
    for each, found in enumerate(evidence.left_out(evidence.fit.targets)):
        others = Labels(np.delete(labels.nodes, each), np.delete(labels.values, each), 2)
        np.testing.assert_allclose(
            found, BayesFit(learner.graph, others).scores(labels.nodes)[each], atol=1e-3
        )


@pytest.mark.parametrize(
    ("overconfidence", "scale"), [(-0.3, CALIBRATED), (0.7, CALIBRATED), (2, UNCALIBRATED)]
)
def test_the_interval_covers_though_the_model_misjudges_itself(overconfidence, scale):
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(150):
        logits = rng.normal(1.5, 1.3, 1040)
        confidence, right = 1 / (1 + np.exp(-logits)), logits - overconfidence > rng.logistic(size=1040)
        found = share_right(right[:40], confidence[:40], confidence[40:], 1000, scale)
        covered.append(found.low <= right[40:].mean() <= found.high)
    assert 0.84 <= np.mean(covered) <= 0.99


def test_the_estimate_is_for_the_nodes_that_are_left():
    confidence = np.tile([0.5, 0.95], 200)
    right = np.random.default_rng(0).random(400) < confidence
    assert share_right(right, confidence, np.full(1000, 0.95), 1000).estimate == pytest.approx(0.95, abs=0.04)


@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), min_size=5, max_size=300), st.integers(1, 10**7))
def test_the_interval_is_ordered_and_never_certain(audit, population):
    right, confidence = map(np.array, zip(*audit, strict=True))
    found = share_right(right, confidence, confidence[:population], population)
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
    found = [mean_size(errors, 10**6) for errors in np.random.default_rng(0).exponential(size=(1000, 40))]
    assert 0.86 < np.mean([each.low < 1 < each.high for each in found]) < 0.94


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
        return share_right(np.ones(n, bool), np.full(n, 0.999), np.full(1000, 0.999), 10**5).low

    assert low(10) < 0.92 and low(300) > 0.98
