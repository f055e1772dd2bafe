import pytest

from whichnode import InputError, Project
from whichnode.project import Action, ClassId, Stale


def keys(project):
    return {each.name: each.key for each in project.class_list()}


def ids(project):
    return {each.name: ClassId(each.id) for each in project.class_list()}


def test_a_class_keeps_its_key_whatever_happens_to_the_others(project):
    project.tell({"n0": "shop"})
    project.tell({"n1": "gardn"})
    typo = project.history()[-1].change
    project.tell({"n2": "bot"})
    project.undo(change=typo)
    project.tell({"n1": "garden"})
    project.rename_class("bot", "robot")
    project.merge_classes("shop", "garden")
    assert keys(project) == keys(Project(project.folder)) == {"robot": "3", "garden": "4"}
    project.undo()
    assert keys(project) == {"shop": "1", "robot": "3", "garden": "4"}


def test_a_digit_is_its_own_key_or_has_none(project):
    project.add_classes(["none", "1", "2", "3"])
    assert keys(project) == {"none": "4", "1": "1", "2": "2", "3": "3"}
    project.add_classes(["4", *"abcdefg"])
    assert [keys(project)[name] for name in "4afg"] == [None, "5", "0", None]


def test_an_identity_outlasts_names_that_are_swapped(project):
    project.tell({"n0": "A", "n1": "C"})
    before = ids(project)
    project.rename_class("A", "B"), project.rename_class("C", "A")
    project.tell({"n2": before["A"], "n3": before["C"], "n4": "A"})
    assert project.labels() == {"n0": "B", "n1": "A", "n2": "B", "n3": "A", "n4": "A"}


def test_a_class_that_went_with_its_last_answer_is_not_revived_by_its_identity(project):
    project.tell({"n0": "gardn"})
    gone = ids(project)["gardn"]
    project.undo()
    for label in (gone, ClassId(99), ClassId(-1)):
        with pytest.raises(Stale, match="gone"):
            project.tell({"n1": label})


def test_a_renaming_that_missed_another_is_refused(project):
    project.add_classes(["a"])
    seen, identity = Action(seen=project.revision), ids(project)["a"]
    project.rename_class(identity, "b", who="bob", action=seen)
    with pytest.raises(Stale, match="bob renamed 'a' to 'b'"):
        project.rename_class(identity, "c", action=seen)


def test_declared_classes_stay_apart_and_other_merges_by_case_are_reported(project, tmp_path):
    project.add_classes(["AA", "Aa", "aa"])
    (tmp_path / "sheet.csv").write_text("id,label\nn0,AA\nn1,Aa\nn2,aa\nn3,Shop\nn4,shop\nn5,shop\n")
    assert "read 'Shop' as 'shop'" in project.tell_file(tmp_path / "sheet.csv").warnings[0]
    assert project.tell({"n6": "SHOP"}).warnings == ["Saved 'SHOP' as 'shop'."]
    assert project.class_counts() == {"AA": 1, "Aa": 1, "aa": 1, "shop": 4}
    with pytest.raises(InputError, match="any of the classes 'AA', 'Aa', 'aa'"):
        project.tell({"n7": "aA"})


@pytest.mark.parametrize(
    "several", [["a", "b"], ("a", "b"), {"choices": ["x", "y"]}, '["a", "b"]', "['a', 'b']", "{'a', 'b'}", []]
)
def test_a_list_is_no_class(project, several):
    with pytest.raises(InputError, match="is a list"):
        project.tell({"n0": several})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.jsonl", '{"id": "n0", "label": ["a", "b"]}'),
        ("a.jsonl", '{"id": "n0", "label": {"choices": ["a", "b"]}}'),
        ("a.csv", 'id,label\nn0,"{""choices"": [""a"", ""b""]}"'),
    ],
)
def test_a_list_in_a_file_is_no_class(project, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError):
        project.tell_file(tmp_path / name)
    assert project.classes == []


def test_a_list_of_one_is_its_label_and_brackets_may_be_a_name(project):
    project.add_classes(["[0, 10]"])
    project.tell({"n0": ["a"], "n1": '{"choices": ["a"]}', "n2": "[0, 10]", "n3": "[draft]", "n4": "(0, 5]"})
    assert list(project.labels().values()) == ["a", "a", "[0, 10]", "[draft]", "(0, 5]"]
