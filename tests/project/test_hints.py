import shutil

import numpy as np
import pandas as pd
import pytest

from tests.graphs import planted
from tests.project.conftest import IDS
from whichnode import Graph, InputError, Learner, Project
from whichnode.project import StorageError
from whichnode.sources.hints import correcting


def stored(project):
    """{source: {node: {class: chance}}}, as a newly opened project has them."""
    with Project(project.folder) as again:
        learner = again.learner()
        return {
            each.name: {
                node: {name: round(p, 4) for name, p in zip(each.classes, row, strict=True) if p}
                for node, row in zip(learner.graph.ids.at(each.nodes), each.rows.tolist(), strict=True)
            }
            for each in learner.hinting.sources
        }


def test_a_project_predicts_from_hints_as_a_learner_does(project, graph, truth):
    assert project.hint(truth, "rules").new_classes == list(dict.fromkeys(truth.values()))
    learner = Learner(graph, classes=project.classes)
    learner.hint(truth, "rules")
    with Project(project.folder) as again:
        prediction, facts = again.predict(), again.status()
    assert set(prediction.sources) == {"hint"} and facts["labelled"] == 0 and not project.labels()
    np.testing.assert_allclose(prediction.probabilities, learner.predict().probabilities, atol=1e-3)
    assert facts["hints"]["rules"]["nodes"] == len(truth)


def test_a_source_is_replaced_removed_and_brought_back(project):
    project.hint({"n1": "a", "n2": "b"}, "rules")
    project.hint({"n5": "b"}, "model")
    revision = project.revision
    assert project.hint({"n1": "a", "n2": "B"}, "Rules").unchanged and project.revision == revision
    assert project.hint({"n3": "a"}, "rules").before == 2
    assert stored(project) == {"model": {"n5": {"b": 1}}, "rules": {"n3": {"a": 1}}}
    project.hint({}, "rules")
    assert list(stored(project)) == ["model"]
    for nodes in ["n3"], ["n1", "n2"]:
        project.undo()
        assert list(stored(project)["rules"]) == nodes
    project.undo(), project.undo()
    assert stored(project) == {} and project.classes == []
    with pytest.raises(InputError, match="no hints from 'rules'"):
        project.hint({}, "rules")


@pytest.mark.parametrize(
    ("guesses", "message"), [({"n1": "a", "x": "a"}, "no node 'x'"), ({"n1": ["a", "z"]}, "no class 'z'")]
)
def test_a_mistake_saves_nothing(project, guesses, message):
    project.add_classes(["a", "b"])
    before = project.history()
    with pytest.raises(InputError, match=message):
        project.hint(guesses)
    assert project.history() == before and not (project.folder / "hints").exists()


def test_new_classes_are_declared_on_request(project):
    project.add_classes(["garden"])
    receipt = project.hint({"n1": "gardne", "n2": "GARDNE"}, new_classes=True)
    assert project.classes == ["garden", "gardne"] and "looks like" in receipt.warnings[0]


def test_hints_follow_their_classes(project):
    project.hint({"n1": {"a": 0.5, "b": 0.25, "c": 0.25}})
    project.rename_class("a", "x")
    project.add_classes(["a"])  # another class, with the old name
    project.merge_classes("b", "c")
    assert stored(project)["hints"]["n1"] == {"x": 0.5, "c": 0.5}
    project.undo()
    assert stored(project)["hints"]["n1"] == {"x": 0.5, "b": 0.25, "c": 0.25}


def test_hints_follow_their_nodes_through_updates(project, graph, truth):
    project.hint(truth)
    order = np.random.default_rng(0).permutation(len(IDS))[:100]
    ids = [IDS[at] for at in order]
    project.update(Graph(graph.adjacency[order][:, order], graph.features[order], ids=ids))
    assert stored(project)["hints"] == {node: {truth[node]: 1} for node in ids}
    project.update(graph)
    assert stored(project)["hints"] == {node: {label: 1} for node, label in truth.items()}


def test_hints_are_corrected_once(project, truth, monkeypatch):
    project.hint(truth)
    monkeypatch.delattr(correcting, "readings")
    with Project(project.folder) as again:
        again.tell({node: truth[node] for node in again.ask(5)})
        again.rename_class("a", "x")
        assert len(again.ask(5)) == 5


def test_an_audit_neither_counts_nor_shows_hints(project, truth, tmp_path):
    project.hint(truth)
    drawn = project.audit(30)
    assert project.audited() == [] and project.status()["accuracy"] is None
    assert not any(each["prediction"] or each["opinions"] for each in project.explain(drawn))
    for name, nodes in {"audit": drawn, "ask": project.ask(3)}.items():
        project.write_batch(nodes, tmp_path / "tasks.json")
        assert ('"score"' in (tmp_path / "tasks.json").read_text()) == (name == "ask")


@pytest.mark.parametrize("harm", ["changed", "deleted"])
def test_damaged_hints_are_named_and_can_be_given_again(project, truth, harm):
    project.hint(truth, "rules")
    (file,) = project.folder.glob("hints/*/rows.npy")
    file.write_bytes(file.read_bytes()[:-1] + b"x") if harm == "changed" else shutil.rmtree(file.parent)
    with Project(project.folder) as again:
        with pytest.raises(StorageError, match="hints from 'rules' are damaged"):
            again.predict()
        assert not again.hint(truth, "rules").unchanged and again.predict().labels[0]


def test_what_a_killed_run_left_is_cleared(project, truth):
    (project.folder / "hints" / "abc").mkdir(parents=True)
    project.hint(truth)
    assert "abc" not in [home.name for home in project.folder.glob("hints/*")]


def test_other_tasks_and_forms(tmp_path):
    graph, numbers = planted()
    cases = {
        "classification": (pd.DataFrame(np.eye(3)[numbers]), str(numbers[0])),
        "multilabel": (
            {at: [f"t{n}", f"u{n}"] for at, n in enumerate(numbers)},
            [f"t{numbers[0]}", f"u{numbers[0]}"],
        ),
        "regression": (10.0 * numbers, pytest.approx(10 * numbers[0], abs=3)),
    }
    for task, (guesses, first) in cases.items():
        with Project.create(tmp_path / task, graph, task=task) as project:
            project.hint(guesses)
            assert project.predict([0]).labels[0] == first and project.status()["hints"]
            assert all(each["prediction"]["source"] == "hint" for each in project.explain(project.ask(2)))


def test_a_model_that_ignores_hints_says_so(tmp_path, graph, truth):
    with Project.create(tmp_path / "p", graph, strategy="random", model="sgc") as project:
        assert "change no prediction" in project.hint(truth).warnings[0] and project.ask(2)


def test_descriptions_follow_their_classes(project):
    assert project.describe({"a": "First", "b": " Second\none ", "c": None}) == ["a", "b"]
    assert project.describe({"A": "First"}) == [] and project.classes == ["a", "b", "c"]
    project.rename_class("a", "x")
    project.merge_classes("b", "x")
    assert project.descriptions == {"x": "First; Second one"}
    project.describe({"x": "Both"})
    assert project.descriptions == {"x": "Both"}
    project.undo(), project.undo()
    project.describe({"x": ""})
    assert project.descriptions == {"b": "Second one"}
    for texts, message in (
        ({"z": "New"}, "no class 'z'"),
        ({"b": 3}, "mapping"),
        ({"b": "x" * 3000}, "Shorten"),
    ):
        with pytest.raises(InputError, match=message):
            project.describe(texts)
