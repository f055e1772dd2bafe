import numpy as np
import pytest

from whichnode import Assessment, Learner, Notice, Project, read_graph
from whichnode.sources.hints import names

TOPICS = ["fruit", "tool", "bird"]


@pytest.fixture
def graph(encoded, nodes):
    return read_graph(nodes=nodes)


def accuracy(prediction, truth):
    return np.mean(prediction.labels == np.array([*truth.values()]))


@pytest.mark.parametrize("classes", [TOPICS, {"A": "fruit1 fruit2", "B": "tool1 tool2", "C": "bird1 bird2"}])
def test_names_or_descriptions_predict_before_the_first_answer(graph, truth, classes):
    prediction, names = Learner(graph, classes=classes).predict(), dict(zip(TOPICS, classes, strict=True))
    assert accuracy(prediction, {node: names[topic] for node, topic in truth.items()}) > 0.95
    assert {*prediction.sources} == {"hint"} and "hints alone" in prediction.warning


def test_they_tag_too(graph, truth):
    prediction = Learner(graph, classes=TOPICS, task="multilabel").predict()
    assert [prediction.classes[at] for at in prediction.probabilities.argmax(axis=1)] == [*truth.values()]


@pytest.mark.parametrize(
    "classes", [["A", "B"], ["class 1", "class 2"], ["yes", "no"], [0, 1], ["c0", "c1", "other"], ["fruit"]]
)
def test_names_without_a_meaning_give_no_hints(graph, classes):
    assert not Learner(graph, classes=classes).hinting


def test_the_answers_overrule_misleading_names(graph, truth):
    swapped = {node: TOPICS[TOPICS.index(topic) - 1] for node, topic in truth.items()}
    learner = Learner(graph, classes=TOPICS)
    for _ in range(4):
        learner.tell({node: swapped[node] for node in learner.ask(5)})
    assert accuracy(learner.predict(), swapped) > 0.95 and Assessment(learner).hints["class names"] < 0.1


def test_a_project_reports_them_and_can_remove_them(graph, truth, encoded, tmp_path):
    Project.create(tmp_path / "p", graph, classes=TOPICS).close()
    encoded.clear()
    with Project(tmp_path / "p") as project:
        assert accuracy(project.predict(), truth) > 0.95 and not encoded
        assert project.status()["hints"]["class names"]["nodes"] == len(truth)
        assert project.hint({}, "Class Names").before == len(truth) and not project.status()["hints"]
        project.undo()
        project.describe({"fruit": "bird1 bird2 bird3 bird4", "bird": "fruit1 fruit2 fruit3 fruit4"})
        assert accuracy(project.predict(), truth) < 0.5


def test_without_the_model_there_is_a_notice_and_work_goes_on(graph, offline):
    offline()
    learner = Learner(graph, classes=TOPICS)
    with pytest.warns(Notice, match="give no hints"):
        assert len(learner.ask(3)) == 3 and not learner.hinting


def test_new_rows_are_scored_and_added_by_their_meaning(encoded, nodes, truth, tmp_path):
    nodes[:210].to_csv(tmp_path / "nodes.csv", index=False)
    with Project.create(tmp_path / "p", read_graph(nodes=tmp_path / "nodes.csv"), classes=TOPICS) as project:
        assert project.score(nodes=nodes[210:]).labels.tolist() == [*truth.values()][210:]
        project.add(nodes=nodes[210:])
        assert accuracy(project.predict(), truth) > 0.95


def test_names_alone_are_never_sure(graph):
    assert Learner(graph, classes=TOPICS).predict().confidence.max() < 0.7


def test_a_name_starts_a_search_and_then_leaves_it_to_the_answers(graph, truth):
    named, plain = (Learner(graph, classes=TOPICS) for _ in range(2))
    plain.hint({}, "class names")
    assert {truth[node] for node in named.ranking("bird", 40)} == {"bird"}
    for learner in named, plain:
        learner.tell({"n0": "bird", "n1": "tool", "n2": "fruit"})
    assert named.ranking("bird", 40) == plain.ranking("bird", 40)


@pytest.mark.parametrize(
    ("name", "words"),
    [("SmallShop", "Small Shop"), ("small_shop 2", "small shop"), ("Café", "Café"), ("हिन्दी-IT", "हिन्दी IT")],
)
def test_a_name_is_split_between_its_words_only(name, words):
    assert " ".join(names._words(name)) == words
