"""Tags in a project: its log, its people, and its files."""

import json

import pandas as pd
import pytest

from whichnode import InputError, Project
from whichnode.project import Action


@pytest.fixture
def films(tmp_path, graph):
    with Project.create(
        tmp_path / "films", graph, task="multilabel", classes=["Comedy", "Drama"], who="ann"
    ) as project:
        yield project


def known(project, node):
    """{tag: 1, 0 or −1 for unknown}, as the model gets it."""
    learner = project.learner()
    return dict(
        zip(
            learner.classes,
            learner.task.encoded([learner.answers[node]], learner.classes)[0].tolist(),
            strict=True,
        )
    )


def tell_text(project, tmp_path, text):
    (tmp_path / "sheet.csv").write_text(text, "utf-8")
    return project.tell_file(tmp_path / "sheet.csv", who="ann")


def test_no_tag_is_an_answer_and_no_skip(films):
    films.tell({"n0": [], "n1": ["drama", "Comedy"]})
    assert films.labels() == {"n0": [], "n1": ["Comedy", "Drama"]} and not films.skipped()
    assert films.tell({"n0": "none", "n1": "Drama; Comedy"}).unchanged == 2
    assert films.class_counts() == {"Comedy": 1, "Drama": 1} and films.status()["labelled"] == 2


def test_a_conflict_is_about_single_tags(films):
    films.tell({"n0": ["Comedy"], "n1": ["Comedy"]}, who="ann")
    receipt = films.tell({"n0": ["Comedy", "Drama"], "n1": ["Comedy", "War"]}, who="bob")
    assert receipt.conflicts == ["n0"]  # ann could not have known of War
    assert known(films, "n0") == {"Comedy": 1, "Drama": -1, "War": 0}
    assert known(films, "n1") == {"Comedy": 1, "Drama": 0, "War": 1}
    films.tell({"n0": ["Drama"]}, who="cat")
    assert films.labels()["n0"] == ["Comedy", "Drama"]


def test_a_later_tag_stays_unknown_until_someone_looks_again(films):
    films.tell({f"n{at}": ["Comedy"] for at in range(3)}, who="ann")
    films.tell({"n3": [], "n4": ["War"]}, who="ann")
    assert [known(films, node)["War"] for node in ("n0", "n3", "n4")] == [-1, 0, 1]
    films.tell({"n0": ["Comedy"]}, who="ann")  # an old sheet again
    films.correct({"n1": ["Comedy"]}, who="ann")
    films.tell({"n2": ["Comedy"]}, who="ann", action=Action("page", films.revision))
    with Project(films.folder) as again:
        for project in films, again:
            assert [known(project, f"n{at}")["War"] for at in range(4)] == [-1, 0, 0, 0]


def test_renaming_and_merging_work_inside_answers_and_can_be_undone(films):
    films.tell({"n0": ["Drama"]})
    films.tell({"n1": ["Comedy", "Comedie"], "n2": ["Comedie", "Drama"]})
    films.rename_class("Drama", "Play")
    films.merge_classes("Comedie", "Comedy")
    assert films.labels() == {"n0": ["Play"], "n1": ["Comedy"], "n2": ["Comedy", "Play"]}
    assert known(films, "n0") == {"Comedy": 0, "Play": 1}
    films.undo()
    assert films.labels()["n1"] == ["Comedie", "Comedy"] and known(films, "n0")["Comedie"] == -1


@pytest.mark.parametrize("name", ["a|b", "a; b", "None"])
def test_a_tag_cannot_have_a_name_that_would_read_as_something_else(films, name):
    for change in (
        lambda: films.add_classes([name]),
        lambda: films.rename_class("Drama", name),
        lambda: films.tell({"n0": [name]}),
    ):
        with pytest.raises(InputError, match="cannot name a tag"):
            change()


@pytest.mark.parametrize(
    "text",
    [
        "id,label\nn0,Comedy|Drama\nn1,none\nn2,\nn3,?\n",
        "id,tags\nn0,drama ; COMEDY;\nn1,None\nn2,\nn3,skip\n",
        'id,label\nn0,"Comedy, Drama"\nn1,none\nn2,\nn3,?\n',
        "id,label\nn0,\"['Comedy', 'Drama']\"\nn1,[]\nn2,\nn3,?\n",
        "id,Comedy,Drama,label\nn0,1,1,\nn1,0,0,\nn2,,,\nn3,,,?\n",
        "id;comedy;Drama;none;skipped\nn0;x;X;;\nn1;;;x;\nn2;;;;\nn3;;;;yes\n",
        "id,label,Drama\nn0,Comedy,TRUE\nn1,none,\nn2,,\nn3,?,\n",
        "id,label,label2\nn0,Comedy,Drama\nn1,none,\nn2,,\nn3,?,\n",
        "id,label,\nn0,Comedy,drama\nn1,none,\nn2,,\nn3,?,\n",
        'id,label\nn0,"[Comedy, Drama]"\nn1,[]\nn2,\nn3,?\n',
    ],
)
def test_every_form_of_sheet_gives_the_same(films, tmp_path, text):
    assert tell_text(films, tmp_path, text).left_open == 1
    assert films.labels() == {"n0": ["Comedy", "Drama"], "n1": []} and films.skipped() == ["n3"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\nn0,none|Drama\n", "line 2: 'none|Drama' says both"),
        ('id,label\nn0,"Food, Drink"\n', "one tag or several"),
        ('id,label\nn0,"Comedy, Drama"\nn1,War|Drama\n', "Put . between tags"),
        ("id,label\nn0,Comedy/Drama\n", "Put . between tags"),
        ("id,label\nn0,Comedy and Drama\n", "Put . between tags"),
        ('id,label\nn0,"Comedy\nDrama"\n', "Put . between tags"),
        ("id,Comedy,Drama\nn0,1,maybe\n", "'maybe' under 'Drama'"),
        ("id,War\nn0,1\n", "none for 'Comedy', 'Drama'"),
    ],
)
def test_an_unclear_sheet_saves_nothing(films, tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        tell_text(films, tmp_path, text)
    assert not films.labels()


def test_a_column_may_have_a_tags_old_name_and_one_that_is_no_tag_is_named(films, tmp_path):
    films.rename_class("Comedy", "Fun")
    receipt = tell_text(films, tmp_path, "id,label,Comedy,Drama,War\nn0,,1,1,1\nn1,Drama,,,\n")
    assert films.labels() == {"n0": ["Drama", "Fun"], "n1": ["Drama"]}
    assert any("'War' is no tag" in warning for warning in receipt.warnings)


def test_a_frame_may_hold_lists(films):
    films.tell_file(pd.DataFrame({"id": ["n0", "n1", "n2"], "label": [["Drama", "War"], [], None]}))
    assert films.labels() == {"n0": ["Drama", "War"], "n1": []}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_answers_and_predictions_are_written_as_they_are_read(films, graph, tmp_path, suffix):
    films.tell({"n0": ["=1+1", "Drama"], "n1": [], "n2": ["Comedy"]})
    films.write_answers(tmp_path / f"answers.{suffix}")
    films.write_predictions(tmp_path / f"predictions.{suffix}", probabilities=True)
    with Project.create(
        tmp_path / "again", graph, task="multilabel", labels_file=tmp_path / f"answers.{suffix}"
    ) as again:
        assert again.labels() == films.labels()
    if suffix == "csv":
        assert "n0,'=1+1|Drama,1.0,human" in (tmp_path / "predictions.csv").read_text("utf-8")


def test_label_studio_gets_multiple_choices_and_its_export_is_read(films, tmp_path):
    films.tell({f"n{at}": ["Comedy"] for at in range(20)})
    batch = films.ask(3)
    films.write_batch(batch, tmp_path / "tasks.json")
    tasks, form = json.loads((tmp_path / "tasks.json").read_bytes()), (tmp_path / "tasks.xml").read_text()
    assert 'choice="multiple"' in form and '<Choice value="none"/>' in form
    (suggested,) = tasks[0]["predictions"][0]["result"]
    assert suggested["value"] == {"choices": ["Comedy"]}
    typed = {"from_name": "new_class", "value": {"text": ["War; Noir"]}}
    for task, result in zip(
        tasks, [[suggested, typed], [suggested | {"value": {"choices": ["none"]}}], []], strict=True
    ):
        task["annotations"] = [{"result": result}]
    (tmp_path / "export.json").write_text(json.dumps(tasks))
    assert films.tell_file(tmp_path / "export.json").left_open == 1
    assert [answer.label for answer in films.answers(batch)] == [["Comedy", "Noir", "War"], []]


def test_a_project_with_one_class_a_node_points_to_tags(project):
    project.tell({"n0": "Comedy", "n1": "Drama"})
    for label in "Comedy|Romance", "Comedy; Drama", ["Comedy", "Drama"]:
        with pytest.raises(InputError, match="--task multilabel"):
            project.tell({"n2": label})
    project.add_classes(["Home|Garden"])
    assert project.tell({"n2": "home|garden", "n3": "Comedy; black"}).answered == 2
