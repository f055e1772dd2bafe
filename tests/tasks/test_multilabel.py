"""Tags in a learner."""

import copy
import pickle

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.graphs import awkward, tagged
from whichnode import Assessment, InputError, Learner, draw_audit
from whichnode.bayes.posterior import Posterior
from whichnode.tasks import Tags, task_named

TASK = task_named("multilabel")
tag_sets = st.frozensets(st.sampled_from("abcd"))
answers = st.builds(lambda tags, others: Tags(tags, tags | others), tag_sets, tag_sets)


def taught(n=120, **options):
    graph, truth = tagged()
    learner = Learner(graph, task="multilabel", **options)
    while len(learner.labels) < n:
        learner.tell({node: truth[node] for node in learner.ask(20)})
    return learner, truth


@given(answers)
def test_an_answer_survives_text_values_and_copies(tags):
    assert TASK.read(TASK.written(tags)) == tags == set(tags) and tags != [*tags, "z"]
    for twin in (
        TASK.decoded(TASK.encoded([tags], "abcd")[0], "abcd"),
        pickle.loads(pickle.dumps(tags)),
        copy.deepcopy(tags),
    ):
        assert twin == tags and [*map(twin.judges, "abcd")] == [*map(tags.judges, "abcd")]


@given(st.lists(answers, min_size=2, max_size=5))
def test_people_are_combined_tag_by_tag(given):
    combined, votes = TASK.combined(given), TASK.encoded(given, "abcd")
    yes, no = (votes == 1).sum(axis=0), (votes == 0).sum(axis=0)
    assert TASK.encoded([combined], "abcd")[0].tolist() == np.where(yes == no, -1, yes > no).tolist()
    assert TASK.agree(given) == (not (yes * no).any())


def test_it_learns_the_tags_and_its_probabilities_mean_what_they_say():
    learner, truth = taught()
    rest = learner.pool().nodes
    found = learner.predict(rest)
    true = np.array([[name in truth[node] for name in found.classes] for node in rest])
    assert found.probabilities.shape == (len(rest), 4) and np.mean((found.probabilities > 0.5) == true) > 0.88
    assert [set(tags) for tags in found.labels] == [
        set(np.array(found.classes)[row > 0.5]) for row in found.probabilities
    ]
    assert found.confidence.mean() == pytest.approx(
        np.mean([a == truth[node] for a, node in zip(found.labels, rest, strict=True)]), abs=0.1
    )


def test_an_empty_answer_is_an_answer_and_a_gap_is_none():
    learner = Learner(tagged()[0], task="multilabel", classes=["a"])
    learner.tell({0: [], 1: "none", 2: np.array(["a", "b"]), 3: "b; a", 4: {"b"}})
    assert learner.answers == {0: [], 1: [], 2: ["a", "b"], 3: ["a", "b"], 4: ["b"]}
    assert learner.predict([0]).sources[0] == "human" and not learner.predict([0]).probabilities.any()
    for gap in None, float("nan"), "", [None], [["a"]], {"a": 1}:
        with pytest.raises(InputError, match="list of tags"):
            learner.tell({5: gap})


def test_a_later_tag_is_unknown_for_earlier_answers():
    graph, truth = tagged()
    late, declared = (
        Learner(graph, task="multilabel"),
        Learner(graph, task="multilabel", classes=["a", "b", "c", "d"]),
    )
    for learner in late, declared:
        learner.tell({node: set(truth[node]) - {"a"} for node in range(200)})
        learner.tell({node: truth[node] for node in range(200, 260)})
    members = [node for node in range(200) if "a" in truth[node]]
    found = late.predict(members)
    assert not any("a" in tags for tags in found.labels)
    assert found.probabilities[:, found.classes.index("a")].mean() > 0.6
    assert not declared.predict(members).probabilities[:, 0].any()


def test_unknown_entries_count_as_if_they_were_left_out():
    rng = np.random.default_rng(0)
    rows, targets, unknown = (
        rng.normal(size=(40, 12)) / 3,
        rng.normal(size=(40, 3)),
        rng.random((40, 3)) < [0, 0.3, 0.9],
    )
    posterior = Posterior(rows, 0.6)
    means = posterior.mean(posterior.completed(targets, unknown))
    for column, known in enumerate(~unknown.T):
        alone = Posterior(rows[known], 0.6).mean(targets[known][:, [column]])
        assert means[:, column] == pytest.approx(alone[:, 0], abs=0.02)


@pytest.mark.parametrize("name", awkward())
@pytest.mark.parametrize("answer", [lambda node: [], lambda node: ["a"], lambda node: ["a", "b"][: node % 3]])
def test_any_graph_and_any_answers_give_a_prediction_and_an_assessment(name, answer):
    learner = Learner(awkward()[name], task="multilabel")
    assert learner.predict().labels[0] is None
    for _ in range(3):
        learner.tell({node: answer(node) for node in learner.ask(8)})
    audit = draw_audit(learner, 50)
    learner.tell({node: answer(node) for node in audit})
    found = Assessment(learner, audit)
    assert np.isfinite(learner.predict().probabilities).all() and found.advice.reason
    assert all(map(found.census.tally, learner.classes)) and found.why_asked(0) and found.accuracy is None
    assert all(suspect.chance > 0 for suspect in found.suspects) and isinstance(found.notes, list)


def test_an_audit_measures_f1_and_each_tag():
    learner, truth = taught(80)
    audit = draw_audit(learner, 80)
    learner.tell({node: truth[node] for node in audit})
    found, rest = Assessment(learner, audit), learner.pool().nodes
    guess = learner.predict(rest)
    true = TASK.scores(guess, guess.classes, truth[rest])["micro_f1"]
    assert found.f1.low < true < found.f1.high and found.baseline.beaten and found.baseline.estimate < 0.6
    left = found.census.tally("d").left
    assert left.low <= sum("d" in tags for tags in truth[rest]) <= left.high


def test_a_suspect_differs_from_its_suggestion_in_one_tag():
    graph, truth = tagged()
    learner, mistaken = (
        Learner(graph, task="multilabel"),
        [node for node in range(300) if "a" in truth[node]][:6],
    )
    learner.tell({node: set(truth[node]) - {"a" * (node in mistaken)} for node in range(300)})
    suspects = Assessment(learner).suspects
    assert all(len({*each.label} ^ {*each.suggested}) == 1 for each in suspects)
    assert sum(each.node in mistaken and "a" in each.suggested for each in suspects[:15]) >= 4


def test_a_tag_can_be_found_and_hinted():
    learner, truth = taught(60)
    assert sum("d" in truth[node] for node in learner.ask(20, find="d")) >= 15
    fresh = Learner(learner.graph, task="multilabel")
    fresh.hint({node: "|".join(truth[node]) or "none" for node in range(len(truth))})
    guess = fresh.predict()
    assert TASK.scores(guess, guess.classes, truth)["mean_average_precision"] > 0.8


def test_predictions_go_into_frames_and_graphs():
    found = taught(20)[0].predict(range(5))
    assert found.to_polars()["label"].to_list() == found.to_frame()["label"].tolist() == found.labels.tolist()
    assert [found.to_networkx(nx.empty_graph(5)).nodes[0]["predicted_label"]] == [str(found.labels[0])]


def test_what_needs_one_class_a_node_says_so():
    graph = tagged()[0]
    for options in {"strategy": "margin", "model": "bayes"}, {"model": "sgc"}:
        with pytest.raises(InputError, match="cannot do multilabel"):
            Learner(graph, task="multilabel", **options)
    with pytest.raises(InputError, match="task='multilabel'"):
        Learner(graph).tell({0: ["a", "b"]})
    for strategy in "doctor", "vopt", "random", "featprop":
        assert len(taught(40, strategy=strategy, model="bayes")[0].labels) == 40
