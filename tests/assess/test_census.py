"""Each class's figures, the audit by score, and the advice on a search."""

from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from tests.graphs import planted, rare
from whichnode import Assessment, InputError, Learner, draw_audit, draw_by_score
from whichnode.assess.searching import scored_sample
from whichnode.bayes import falling


def answer(learner, truth, nodes):
    learner.tell({node: truth[node] for node in nodes})
    return nodes


def searched(rounds, audit, seed=0, **options):
    graph, truth = rare(**options)
    learner = Learner(graph, classes=[0, 1], seed=seed)
    for _ in range(rounds):
        answer(learner, truth, learner.ask(10, find=1))
    scored = answer(learner, truth, draw_by_score(learner, audit, 1))
    return Assessment(learner, scored=scored), truth[learner.pool().nodes]


def test_the_chain_is_sampled_from_its_exact_posterior(monkeypatch):
    monkeypatch.setattr(falling, "DRAWS", 20_000)
    tried, hits = np.array([6.0, 9.0]), np.array([5.0, 1.0])
    levels = np.tile(falling._LEVELS, len(falling.PACES))
    rates, start = expit(levels), np.exp(-(((levels - falling.START_MEAN) / falling.START_SD) ** 2) / 2)
    first, second = (rates**hit * (1 - rates) ** (n - hit) for n, hit in zip(tried, hits, strict=True))
    joint = (start * first)[:, None] * falling._moves() * second
    exact = [joint.sum(axis=axis) @ rates / joint.sum() for axis in (1, 0)]
    assert falling.falling_rates(tried, hits, 0, 0, np.random.default_rng(0)).mean(axis=0) == pytest.approx(
        exact, abs=0.005
    )
    assert falling._moves().sum(axis=1) == pytest.approx(1)


def test_a_clean_split_where_the_predictions_end_is_not_smoothed_away():
    tried, rng = np.array([1.0, 2, 4, 5, 5, 9, 8, 6]), np.random.default_rng(0)
    hits = tried * (np.arange(8) < 4)
    plain, cliff = (1 - falling.falling_rates(tried, hits, 0, edge, rng)[:, 3].mean() for edge in (0, 4))
    assert cliff < 0.7 * plain


def test_an_audit_that_missed_some_nodes_gives_that_as_the_reason():
    graph, truth = planted(300)
    learner = Learner(graph)
    learner.tell({node: truth[node] for node in range(40)})
    found = Assessment(learner, range(40), chances=np.arange(300) < 290)
    assert found.accuracy and "came after the audit" in found.census.tally(0).note


@pytest.mark.parametrize("size", [5, 70])
def test_an_audit_by_score_draws_each_node_with_the_chance_that_it_states(size):
    graph, truth = planted(90)
    learner = Learner(graph)
    answer(learner, truth, range(9))
    rng, counts, stated = np.random.default_rng(0), np.zeros(90), np.zeros(90)
    for _ in range(400):
        drawn = scored_sample(learner, learner.pool(), size, 2, rng)
        assert len(drawn) == size
        counts[list(drawn)] += 1
        stated[list(drawn)] = list(drawn.values())
    assert stated.sum() == pytest.approx(1) and counts / 400 == pytest.approx(size * stated, abs=0.08)
    assert stated[truth == 2].sum() > 0.36


def test_the_intervals_mostly_hold_the_members_left_even_if_nothing_can_be_learnt():
    held = []
    for distance, rounds, seed in product((0, 2.5), (4, 8), range(4)):
        found, rest = searched(rounds, 60, seed, distance=distance)
        if left := found.census.tally(1).left:
            held.append(left.low <= rest.sum() <= left.high)
    assert len(held) >= 12 and np.mean(held) >= 0.75


def test_a_uniform_audit_gives_each_class_its_figures():
    graph, truth = planted(600)
    learner = Learner(graph)
    answer(learner, truth, learner.ask(30))
    found, rest = Assessment(learner, answer(learner, truth, draw_audit(learner, 150))), learner.pool().nodes
    guessed = learner.predict(rest).labels
    for name in range(3):
        tally, right = found.census.tally(name), ((guessed == name) & (truth[rest] == name)).sum()
        assert tally.found == list(learner.answers.values()).count(name) and tally.note is None
        assert tally.left.estimate == pytest.approx((truth[rest] == name).sum(), rel=0.15)
        assert tally.precision.estimate == pytest.approx(right / (guessed == name).sum(), abs=0.1)
        assert tally.recall.estimate == pytest.approx(right / (truth[rest] == name).sum(), abs=0.1)


def test_a_small_audit_says_that_it_is_too_small():
    assert searched(3, 3)[0].census.tally(1).note == "It takes 5 audit answers to tell, and there are 3."
    assert "too small to tell" in searched(8, 6, distance=2.5)[0].census.tally(1).note


def test_finds_and_scored_draws_give_no_accuracy_and_no_advice_to_stop_labelling():
    found, _ = searched(12, 40)
    assert found.accuracy is None and found.audited == 0 and found.census.audited == 40
    assert not found.advice.stop and "Finds are no such picks" in found.advice.reason


def test_the_advice_follows_the_search():
    assert "no 1 is known yet" in searched(0, 0)[0].search(1).reason
    assert "it takes 20 audit answers" in searched(20, 10)[0].search(1).reason
    early, late = searched(3, 60)[0].search(1), searched(30, 200, distance=6)[0].search(1, 0.8)
    assert not early.stop and early.reason.startswith("Keep finding: 90% recall")
    assert late.stop and late.reason.startswith("You can stop: 80% recall is reached")
    with pytest.raises(InputError, match="not at 90"):
        searched(0, 0)[0].search(1, 90)


def test_a_list_that_is_cut_at_a_precision_has_about_that_precision():
    found, _ = searched(4, 100, members=200)
    (count, share), (longer, _) = (found.census.cut(1, wanted) for wanted in (0.9, 0.5))
    truth = rare(members=200)[1]
    assert 20 < count < longer and share.estimate >= 0.9
    assert truth[found.learner.ranking(1, count)].mean() > 0.8
    assert truth[found.learner.ranking(1, longer)].mean() == pytest.approx(0.5, abs=0.2)
