"""Finds and audits by score, in the log."""

import pytest

from whichnode import InputError, Project


def answer(project, truth, nodes):
    project.tell({node: truth[node] for node in nodes}, who="ann")
    return nodes


@pytest.fixture
def started(project, truth):
    answer(project, truth, project.ask(9, who="ann"))
    return project


def test_a_batch_of_finds_is_kept_until_the_goal_changes(started):
    batch = started.ask(5, who="ann", find="b")
    assert batch == started.ranking("b", 5) == started.ask(5, who="ann", find=" B")
    assert not set(batch) & set(started.ask(5, who="bob", find="b"))
    picks = started.ask(5, who="ann", keep=True)
    assert picks != batch
    assert [(ask.node, ask.reason) for ask in started.reservations() if ask.who == "ann"] == [
        (node, "strategy") for node in picks
    ]


def test_finds_outlive_a_renaming_and_a_reopening_and_are_no_picks(started, truth):
    batch = answer(started, truth, started.ask(6, who="ann", find="b"))
    started.rename_class("b", "bot")
    with Project(started.folder) as again:
        assert {each.reason for each in again.answers(batch)} == {"find"}
        assert again.learner().hits("bot") == [truth[node] == "b" for node in batch]
        assert again.learner().labels.picks.sum() == 9
        assert again.status()["finding"]["bot"]["curve"][-1] == [15, again.class_counts()["bot"]]


def test_an_audit_by_score_keeps_its_chances_and_counts_for_the_classes_alone(started, truth):
    drawn = answer(started, truth, started.audit(25, who="ann", find="b"))
    (audit,) = started.audits()
    assert audit.sought == "b" and list(audit.chances) == drawn
    assert min(audit.chances.values()) < 1 / audit.population < max(audit.chances.values())
    facts = started.status()
    assert facts["accuracy"] is None and facts["audited"] == 0
    assert (
        facts["by_class"]["b"]["left"]["low"]
        <= 40 - facts["classes"]["b"]
        <= facts["by_class"]["b"]["left"]["high"]
    )


def test_a_node_drawn_by_score_is_explained_like_any_audit_node(started):
    uniform, scored = started.audit(1, who="ann"), started.audit(1, who="bob", find="b")
    assert uniform != scored and started.explain(uniform) == started.explain(scored)


def test_what_was_measured_on_other_candidates_stops_counting(project, truth):
    project.limit(list(truth)[:60])
    answer(project, truth, project.ask(9, who="ann"))
    answer(project, truth, project.ask(5, who="ann", find="b") + project.audit(10, who="ann", find="b"))
    answer(project, truth, project.audit(10, who="ann"))
    assert project.assess().census.audited == 20
    project.limit()
    assert project.status()["by_class"]["b"]["left"] is None and project.learner().hits("b") == []


def test_a_hand_follows_the_goal_and_mixes_in_draws_by_score(started):
    hands = started.hands(0.4)
    hands.of("ann", "b")
    assert [ask.reason for ask in started.reservations()] == ["find"] * 3 + ["audit"] * 2
    assert started.audits()[0].sought == "b"
    hands.of("ann")
    assert {ask.reason for ask in started.reservations()} == {"strategy", "audit"}


def test_an_unknown_class_reserves_and_draws_nothing(started):
    for request in started.ask, started.audit, started.status:
        with pytest.raises(InputError, match="There is no class 'z'"):
            request(find="z")
    assert not started.reservations() and not started.audits()
