"""Hints through the learner: what it takes, what it makes of them, and what they may never do."""

import numpy as np
import pandas as pd
import pytest

from tests.graphs import awkward, from_edges, planted
from whichnode import Assessment, Graph, InputError, Learner, draw_audit
from whichnode.notices import Notice

GRAPH, NUMBERS = planted(450)
NAMES = np.array(["a", "b", "c"])
TRUTH = NAMES[NUMBERS]
# The same graph, with classes that neither its edges nor its features know of.
SECRET = np.random.default_rng(0).permutation(TRUTH)


def hinted(guesses, graph=GRAPH, **options):
    learner = Learner(graph, **options)
    learner.hint(guesses, "model")
    return learner


def labelled(learner, truth, count):
    for _ in range(count // 5):
        learner.tell({node: truth[node] for node in learner.ask(5)})
    return learner


def accuracy(learner, truth):
    return np.mean(learner.predict().labels == truth)


def noisy(truth, share, seed=1):
    rng = np.random.default_rng(seed)
    return np.where(rng.random(len(truth)) < share, rng.permutation(truth), truth)


def test_hints_alone_predict_and_are_no_answers():
    learner = hinted(dict(enumerate(TRUTH[:60])))
    found = learner.predict()
    assert accuracy(learner, TRUTH) > 0.95 and set(found.sources) == {"hint"}
    assert "hints alone" in found.warning and np.allclose(found.probabilities.sum(axis=1), 1)
    assert learner.answers == {} and len(learner.pool()) == 450
    assert Assessment(learner, audited=range(60)).audited == 0


def test_the_graph_corrects_noisy_hints():
    guesses = noisy(TRUTH, 0.45)
    assert accuracy(hinted(guesses), TRUTH) > np.mean(guesses == TRUTH) + 0.2


def test_hints_that_the_graph_knows_nothing_of_are_kept_and_then_trusted():
    learner = hinted(SECRET)
    assert accuracy(learner, SECRET) > 0.99
    assert accuracy(labelled(learner, SECRET, 30), SECRET) > 0.99 and Assessment(learner).hints["model"] > 0.9


@pytest.mark.parametrize(
    "guesses",
    [SECRET, NAMES[(NUMBERS + 1) % 3], np.char.upper(TRUTH)],
    ids=["shuffled", "swapped", "misnamed"],
)
def test_the_answers_drop_useless_hints(guesses):
    learner = labelled(hinted(guesses), TRUTH, 30)
    assert Assessment(learner).hints["model"] < 0.15
    assert accuracy(learner, TRUTH) > accuracy(labelled(Learner(GRAPH), TRUTH, 30), TRUTH) - 0.02


def test_each_source_is_trusted_apart_and_can_be_replaced_or_removed():
    learner = hinted(SECRET)
    learner.hint(TRUTH, "rules")
    before = labelled(learner, SECRET, 40).copy()
    found = Assessment(learner)
    assert found.hints["model"] > 0.8 and found.hints["rules"] < 0.1 and "'rules' (trusted" in found.relies_on
    assert [(each.source, each.label) for each in found.opinions(449)] == [("model", SECRET[449])]
    learner.hint(noisy(SECRET, 1), "model")
    assert Assessment(learner).hints["model"] < 0.2 and Assessment(before).hints == found.hints
    learner.hint({}, "model")
    learner.hint({}, "rules")
    plain = Learner(GRAPH)
    plain.tell(learner.answers, picked=learner.answers)
    assert np.array_equal(learner.predict().probabilities, plain.predict().probabilities)


def test_a_class_that_only_hints_name_is_predicted_from_them():
    learner = hinted(TRUTH)
    learner.tell({node: TRUTH[node] for node in range(45) if TRUTH[node] != "c"})
    found = learner.predict()
    assert accuracy(learner, TRUTH) > 0.95 and learner.classes == ["a", "b"]
    assert np.array_equal(found.sources == "hint", found.labels == "c")


def test_an_audit_counts_such_predictions_as_misses():
    truth = np.where(SECRET == "c", "a", SECRET)
    learner = hinted(SECRET)
    learner.tell({node: truth[node] for node in range(300) if SECRET[node] != "c"})
    audit = draw_audit(learner, 20)
    learner.tell({node: truth[node] for node in audit})
    found, left = learner.predict(), learner.pool().nodes
    real, estimate = np.mean(found.labels[left] == truth[left]), Assessment(learner, audit).accuracy
    assert real < 0.6 and estimate.estimate < 0.3


def test_rules_that_name_one_class_set_their_nodes_apart():
    learner = hinted(dict.fromkeys(range(0, 150, 3), "fraud"), classes=["ok", "fraud"])
    flagged = learner.predict().labels == "fraud"
    assert flagged[:150:3].all() and flagged[NUMBERS == 0].mean() > 0.5 > 10 * flagged[NUMBERS > 0].mean()


def test_a_node_that_no_hint_reaches_has_no_source():
    learner = hinted({0: "a", 2: "b"}, from_edges(6, [(0, 1), (2, 3)]))
    assert learner.predict().sources.tolist() == ["hint"] * 4 + ["none"] * 2
    assert learner.predict([0, 1, 2, 3]).labels.tolist() == ["a", "a", "b", "b"]
    learner.tell({3: "b"})
    assert learner.predict().sources.tolist() == ["hint", "hint", "model", "human", "none", "none"]


ONE_HOT = np.eye(3)[NUMBERS]


@pytest.mark.parametrize(
    "guesses",
    [
        TRUTH,
        pd.Series(TRUTH)[::-1].sort_index(),
        {node: [name, None, float("nan"), name] for node, name in enumerate(TRUTH)},
        {node: {name: 100} for node, name in enumerate(TRUTH)},
        ONE_HOT,
        pd.DataFrame(ONE_HOT, columns=NAMES)[::-1],
    ],
    ids=["array", "series", "lists with gaps", "percentages", "table", "frame"],
)
def test_every_form_of_the_same_hints_gives_the_same(guesses):
    expected = hinted(dict(enumerate(TRUTH)), classes=NAMES).predict().probabilities
    assert np.array_equal(hinted(guesses, classes=NAMES).predict().probabilities, expected)


def test_ranks_probabilities_and_abstentions_are_read_as_chances():
    guesses = {0: ["a", "b"], 1: {"c": 0.6}, 2: None, 3: "", 4: [], 5: float("nan"), 6: {"a": 3, "b": 1}}
    (hints,) = hinted(guesses).hinting.sources
    assert hints.nodes.tolist() == [0, 1, 6] and hints.classes == ["a", "b", "c"]
    np.testing.assert_allclose(hints.rows, [[0.8, 0.2, 0], [0.2, 0.2, 0.6], [0.75, 0.25, 0]])


def test_scores_count_by_how_they_vary():
    cosines = 0.02 * np.eye(3)[pd.factorize(SECRET, sort=True)[0]] + [0.3, 0.1, -0.1]
    learner = Learner(GRAPH)
    learner.hint(cosines, classes=NAMES)
    assert accuracy(learner, SECRET) > 0.99


@pytest.mark.parametrize(
    ("guesses", "message"),
    [
        ({0: "a", 450: "b"}, "no node 450"),
        ({0: {"a": -1}}, "hint for 0 gives 'a' the probability -1"),
        ({0: {"a": "high"}}, "must be a number"),
        ({0: {"a": float("nan")}}, "must be a number"),
        ({0: {None: 1}}, "no class"),
        ({0: [("a", 0.9)]}, "a list of classes"),
        ({0: list(range(1001))}, "at most 1,000"),
        (["a", "b"], "mapping from id to guess"),
        (ONE_HOT[1:], "450 nodes"),
        (ONE_HOT[:, :2], "Name the hints' 2 columns"),
        (np.where(ONE_HOT, np.inf, 0), "finite"),
        (pd.DataFrame({"label": TRUTH}), "must hold numbers"),
    ],
)
def test_bad_hints_are_refused_and_change_nothing(guesses, message):
    learner = hinted(TRUTH, classes=NAMES)
    before = learner.hinting.key
    with pytest.raises(InputError, match=message):
        learner.hint(guesses, "model")
    assert learner.hinting.key == before


def test_hinted_amounts_predict_in_their_units_and_answers_convert_them():
    amounts = 500 + 100 * np.random.default_rng(0).normal(size=450)
    learner = hinted(amounts, task="regression")
    np.testing.assert_allclose(learner.predict().labels, amounts, atol=1)
    assert set(learner.predict().sources) == {"hint"}
    truth = amounts / 1000 - 7
    assert np.abs(labelled(learner, truth, 30).predict().labels - truth).mean() < 0.15 * truth.std()
    with pytest.raises(InputError, match="hint for 3 must be a finite number"):
        learner.hint({3: "many"})


def test_picks_go_where_the_hints_are_unsure():
    unsure = np.arange(450) < 90
    chances = np.where(unsure[:, None], 1 / 3, np.eye(3)[pd.factorize(SECRET, sort=True)[0]])
    learner = labelled(hinted(chances, classes=NAMES), SECRET, 20)
    learner.tell({node: SECRET[node] for node in range(420, 450)})
    assert unsure[learner.ask(10)].mean() > 0.7


def test_nodes_worth_a_guess_are_new_and_cover_the_graph():
    learner = Learner(GRAPH, candidates=range(400))
    first = learner.worth_a_guess(9, "model")
    assert np.bincount(NUMBERS[first], minlength=3).min() >= 2
    learner.hint({node: TRUTH[node] for node in first}, "model")
    assert sorted([*first, *learner.worth_a_guess(1000, "model")]) == list(range(400))
    assert not learner.labels.picks.any()


@pytest.mark.parametrize("graph", awkward().values(), ids=awkward())
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_every_shape_of_graph_takes_hints(graph, task):
    learner = hinted({node: node % 3 for node in range(0, graph.n_nodes, 2)}, graph, task=task)
    for _ in range(4):
        found, assessed = learner.predict(), Assessment(learner, list(learner.answers))
        assert np.isfinite(found.probabilities).all() and np.isfinite(found.labels.astype(float)).all()
        assert assessed.advice.reason and assessed.notes is not None and assessed.why_asked(0).reason
        assert all(0 <= each.chance <= 1 for each in assessed.suspects)
        learner.tell({node: node % 2 for node in learner.ask(4)})


def test_a_model_that_cannot_use_hints_says_so():
    with pytest.warns(Notice, match="change no prediction"):
        learner = hinted(TRUTH, strategy="margin")
    assert set(learner.predict().sources) == {"none"}


@pytest.mark.parametrize("strategy", ["margin", "age", "igp", "doctor"])
def test_other_strategies_see_only_the_answered_classes(strategy):
    learner = hinted(TRUTH, Graph(GRAPH.adjacency, GRAPH.features), strategy=strategy, model="bayes")
    learner.tell({0: "a", 1: "b"})
    assert len(learner.ask(3)) == 3 and accuracy(learner, TRUTH) > 0.9


def test_hints_lead_a_search_before_any_member_is_known(monkeypatch):
    monkeypatch.setattr("whichnode.models.bayes.members.SHORTLIST", 20)
    learner = hinted(SECRET)
    for _ in range(3):
        learner.tell({node: SECRET[node] for node in learner.ask(10, find="c")})
    assert list(learner.answers.values()) == ["c"] * 30


def test_a_rule_for_one_of_three_classes_says_nothing_of_the_others_and_ranks_its_own():
    learner = hinted(dict.fromkeys(range(0, 150, 3), "a"), classes=["a", "b", "c"])
    prediction = learner.predict()
    assert (prediction.sources == np.where(prediction.labels == "a", "hint", "none")).all()
    assert (TRUTH[learner.ranking("a", 20)] == "a").all()


def test_finding_follows_the_finer_differences_of_sure_hints():
    chances = np.where(NUMBERS == 0, np.linspace(0.9, 0.999, 450), 0.01)
    learner = Learner(GRAPH, classes=["a", "b"])
    learner.hint(np.column_stack([chances, 1 - chances]))
    assert min(learner.ask(10, find="a")) > 225


@pytest.mark.parametrize("count", [10, 40])
def test_answers_do_not_cut_off_the_tail_of_exact_amounts(count):
    amounts = np.random.default_rng(0).lognormal(3, 1.5, 450)
    learner = hinted(amounts, task="regression")
    learner.tell({node: amounts[node] for node in np.flatnonzero(amounts < 60)[:count].tolist()})
    np.testing.assert_allclose(learner.predict().labels, amounts, rtol=0.1)
