"""Requests with ids and revisions: each counts once, and none erases what its sender had not seen."""

import itertools
import shutil
import tempfile
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from tests.graphs import ring
from whichnode import Project
from whichnode.web import server

NODES, PEOPLE, CLASSES = "abc", ("ann", "bob"), ("red", "green")
serial = itertools.count()


def client_of(project):
    return TestClient(
        server.application(project, "t"), "http://localhost", headers={"Authorization": "Bearer t"}
    )


def request(who, **fields):
    return {"who": who, "action": f"action {next(serial)}", **fields}


def standing(project):
    return {(answer.node, answer.who): answer.label for answer in project.answers()}


class TwoClients(RuleBasedStateMachine):
    """Two pages, and a network that delays, repeats and reorders what they send."""

    def __init__(self):
        super().__init__()
        self.home = Path(tempfile.mkdtemp())
        self.project = Project.create(self.home / "p", ring(3, ids=NODES), strategy="random", classes=CLASSES)
        self.client = client_of(self.project)
        self.names = dict(enumerate(CLASSES))
        self.seen, self.own = dict.fromkeys(PEOPLE, self.project.revision), {who: [] for who in PEOPLE}
        self.network, self.delivered, self.cancelled = [], set(), set()
        self.replies = []  # (request, the revision that it made), for those that stand
        self.changes = []  # the same for every change: an undo has the node and the person of its target

    def teardown(self):
        self.project.close()
        shutil.rmtree(self.home)

    def expected(self):
        votes = {}
        for sent, _ in self.replies:
            for node, who in list(votes):
                if node == sent["node"] and (who == sent["who"] or sent["overrule"]):
                    del votes[node, who]
            if sent["class_id"] is not None:
                votes[sent["node"], sent["who"]] = sent
        return votes

    @rule(who=st.sampled_from(PEOPLE))
    def look(self, who):
        self.seen[who] = self.client.get("/api/project").json()["revision"]

    @rule(
        who=st.sampled_from(PEOPLE),
        node=st.sampled_from(NODES),
        choice=st.sampled_from([0, 1, 0, 1, None]),
        overrule=st.booleans(),
    )
    def answer(self, who, node, choice, overrule):
        fields = {
            "label": self.names.get(choice),
            "class_id": choice,
            "overrule": overrule and choice is not None,
        }
        self.send("answer", request(who, node=node, seen=self.seen[who], after=list(self.own[who]), **fields))

    @precondition(lambda self: self.network)
    @rule(data=st.data())
    def undo(self, data):
        target = data.draw(st.sampled_from([sent for path, sent in self.network if path == "answer"]))
        self.send("undo", request(target["who"], target=target["action"]))

    def send(self, path, sent):
        self.own[sent["who"]].append(sent["action"])
        self.network.append((path, sent))

    @rule()
    def swap_names(self):
        red, green = CLASSES
        for old, new in ((red, "spare"), (green, red), ("spare", green)):
            self.project.rename_class(old, new)
        self.names = {0: self.names[1], 1: self.names[0]}

    @precondition(lambda self: self.network)
    @rule(data=st.data())
    def deliver(self, data):
        for path, sent in data.draw(st.lists(st.sampled_from(self.network), min_size=1, max_size=4)):
            before, revision = self.expected(), self.project.revision
            response = self.client.post(f"/api/{path}", json=sent)
            assert response.status_code in (200, 409)
            if sent["action"] in self.delivered | self.cancelled and path == "answer":
                assert self.project.revision == revision
            elif response.status_code == 409:
                assert self.project.revision == revision
                assert path == "undo" or self.missed(sent), "a request was refused for no reason"
            elif path == "undo":
                self.take_back(sent, revision)
            elif self.project.revision > revision:
                self.take(sent, before)
            else:
                given = before.get((sent["node"], sent["who"]))
                assert sent["overrule"] or sent["class_id"] == (given and given["class_id"])
            self.delivered.add(sent["action"])

    def missed(self, sent):
        """The changes to the node that the sender knew nothing of."""
        return [
            other["action"]
            for other, revision in self.changes
            if other["node"] == sent["node"]
            and revision > sent["seen"]
            and other["action"] not in sent["after"]
        ]

    def take(self, sent, before):
        missed = self.missed(sent)
        for record in (self.replies, self.changes):
            record.append((sent, self.project.revision))
        erased = [old for old in before.values() if old not in self.expected().values()]
        assert not {old["action"] for old in erased} & {*missed}, "an unseen answer was erased"

    def take_back(self, sent, revision):
        self.cancelled.add(sent["target"])
        targets = [each for each in self.replies if each[0]["action"] == sent["target"]]
        assert bool(targets) == (self.project.revision > revision)
        for target in targets:
            self.replies.remove(target)
            self.changes.append((target[0] | sent, self.project.revision))

    @invariant()
    def the_log_holds_what_was_accepted(self):
        expected = {place: self.names[sent["class_id"]] for place, sent in self.expected().items()}
        assert standing(self.project) == expected


TestTwoClients = TwoClients.TestCase
TestTwoClients.settings = settings(max_examples=25, stateful_step_count=30)


@pytest.fixture
def project(make_project):
    return make_project()


@pytest.fixture
def post(project):
    client = client_of(project)
    return lambda path, sent: client.post(f"/api/{path}", json=sent)


def test_two_answers_both_stand_and_a_stale_settlement_is_refused(project, post):
    seen = project.revision
    post("answer", request("ann", node="n1", label="shop", seen=seen))
    assert post("answer", request("bob", node="n1", label="bot", seen=seen)).json()["conflicts"] == ["n1"]
    seen = project.revision
    post("answer", request("ann", node="n1", label="shop", seen=seen, overrule=True))
    late = post("answer", request("bob", node="n1", label="bot", seen=seen, overrule=True))
    assert late.status_code == 409 and "ann set 'n1' to 'shop'" in late.json()["detail"]
    assert [answer["who"] for answer in late.json()["card"]["answers"]] == ["ann"]


def test_a_resent_answer_does_not_undo_its_correction(project, post):
    first = request("ann", node="n1", label="shop")
    post("answer", first), post("answer", request("ann", node="n1", label="bot"))
    assert post("answer", first).json()["repeated"] and project.labels() == {"n1": "bot"}


def test_an_undo_follows_a_renaming_and_says_why_it_cannot_follow_a_correction(project, post):
    first, second = request("ann", node="n1", label="shop"), request("ann", node="n2", label="shop")
    post("answer", first), post("answer", second)
    project.rename_class("shop", "store"), project.correct({"n2": "bot"}, who="bob")
    assert post("undo", request("ann", target=first["action"])).json()["undone"]
    assert "bob set 'n2' to 'bot'" in post("undo", request("ann", target=second["action"])).json()["detail"]
    assert project.labels() == {"n2": "bot"}


def test_a_node_that_is_put_back_is_offered(project, post):
    project.skip(["n77"], who="bob")
    post("restore", request("ann", node="n77"))
    assert post("hand", {"who": "ann"}).json()["cards"][0]["node"] == "n77"


def test_a_new_token_shuts_out_a_server_that_still_runs(project, monkeypatch):
    apps, addresses = [], []
    monkeypatch.setattr("uvicorn.Server.run", lambda self, _: apps.append(self.config.app))
    for new in (False, True):
        server.serve(project, addresses.append, port=0, new_token=new)
    older, (old, new) = TestClient(apps[0], "http://localhost"), (each.split("/")[-1] for each in addresses)
    assert [older.get(f"/api/project{token}").status_code for token in (old, new)] == [401, 200]
