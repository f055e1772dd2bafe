"""The answer log against a plain model that works everything out afresh from a list of what was done."""

import shutil
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.graphs import ring
from whichnode import InputError, Project

NODES = "abcdef"
nodes, people = st.sampled_from(NODES), st.sampled_from(["ann", "bob", "cat"])
labels = st.sampled_from(["red", "green", "blue"])


def replay(changes):
    """({node: {who: label}}, {(node, who) skipped}, {old class: new class}, {(node, who): overruled})."""
    votes, skips, merged, overruled = {}, set(), {}, {}
    for kind, who, what in changes:
        if kind == "merge":
            old, new = what
            merged = {was: new if now == old else now for was, now in merged.items()} | {old: new}
            merged.pop(new, None)
            votes = {n: {p: new if x == old else x for p, x in given.items()} for n, given in votes.items()}
            continue
        for node, label in what.items():
            if kind == "correct":
                overruled |= {(node, p): x for p, x in votes.get(node, {}).items()}
            overruled.pop((node, who), None)
            given = {} if kind == "correct" else {p: x for p, x in votes.get(node, {}).items() if p != who}
            votes[node] = given if label is None else given | {who: merged.get(label, label)}
            skips = skips | {(node, who)} if label is None else skips - {(node, who)}
    return {node: given for node, given in votes.items() if given}, skips, merged, overruled


def majority(given):
    (first, most), *rest = Counter(given.values()).most_common()
    return None if rest and rest[0][1] == most else first


class Labelling(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.project = Project.create(self.home / "p", ring(6, ids=NODES), strategy="random")
        self.watcher = Project(self.project.folder)
        self.changes, self.present, self.log = [], NODES, []

    def teardown(self):
        shutil.rmtree(self.home)

    def record(self, kind, who, what):
        """Only the parts that change something are part of a change."""
        before = replay(self.changes)
        what = {n: x for n, x in what.items() if self.news(before, kind, who, n, x)}
        self.changes += [(kind, who, what)] if what else []

    @staticmethod
    def news(before, kind, who, node, label):
        votes, skips, merged, overruled = before
        if label is None:
            return (node, who) not in skips
        given, old = votes.get(node, {}), overruled.get((node, who))
        if kind == "tell" and merged.get(old, old) == merged.get(label, label):
            return False
        return (set(given.values()) if kind == "correct" else {given.get(who)}) != {merged.get(label, label)}

    @rule(
        who=people,
        answers=st.dictionaries(nodes, labels, max_size=3),
        kind=st.sampled_from(["tell"] * 3 + ["correct"]),
    )
    def answer(self, who, answers, kind):
        answers = {node: label for node, label in answers.items() if node in self.present}
        getattr(self.project, kind)(answers, who=who)
        self.record(kind, who, answers)

    @rule(who=people, node=nodes)
    def skip(self, who, node):
        if node in self.present:
            self.project.skip([node], who=who)
            self.record("skip", who, {node: None})

    @rule(who=people, node=nodes)
    def refused(self, who, node):
        try:
            self.project.tell({node: "red", "nobody": "red"}, who=who)
        except InputError:
            return
        raise AssertionError("an unknown id was taken")

    @precondition(lambda self: len(self.project.classes) > 1)
    @rule(who=people, data=st.data())
    def merge(self, who, data):
        old, new = data.draw(st.permutations(sorted(self.project.classes)))[:2]
        self.project.merge_classes(old, new, who=who)
        self.changes.append(("merge", who, (old, new)))

    @rule(who=people)
    def undo(self, who):
        if mine := [at for at, change in enumerate(self.changes) if change[1] == who]:
            self.project.undo(who=who)
            del self.changes[mine[-1]]

    @rule(who=people, n=st.integers(0, 3))
    def ask(self, who, n):
        votes, skips, *_ = replay(self.changes)
        taken = {ask.node for ask in self.project.reservations() if ask.who != who}
        free = set(self.present) - set(votes) - {node for node, _ in skips} - taken
        batch = self.project.ask(n, who=who)
        assert set(batch) <= free and len(set(batch)) == len(batch) == min(n, len(free))

    @rule(present=st.sampled_from([NODES, "abcd", "fedc"]))
    def update(self, present):
        self.project.update(ring(len(present), ids=present))
        self.present = present

    @rule()
    def reopen(self):
        self.project.close()
        self.project = Project(self.project.folder)

    @invariant()
    def agrees(self):
        votes, skips, *_ = replay(self.changes)
        expected = {node: majority(given) for node, given in votes.items()}
        for project in (self.project, self.watcher):
            assert {(a.node, a.who, a.label) for a in project.answers()} == {
                (node, who, label) for node, given in votes.items() for who, label in given.items()
            }
            assert project.labels() == expected
            assert project.learner().answers == {n: x for n, x in expected.items() if x and n in self.present}
            assert set(project.skipped()) == {node for node, _ in skips} - set(votes)
            assert set(project.conflicts()) == {
                n for n, given in votes.items() if len(set(given.values())) > 1
            }
            assert set(project.classes) == {label for given in votes.values() for label in given.values()}

    @invariant()
    def only_grows(self):
        log = self.project.history(questions=True)
        assert log[: len(self.log)] == self.log
        self.log = log


TestLabelling = Labelling.TestCase
TestLabelling.settings = settings(max_examples=30, stateful_step_count=30)
