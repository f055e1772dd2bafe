import csv
import io
import json
import socket

import numpy as np
import pytest
from fastapi.testclient import TestClient

from tests.graphs import awkward, from_edges, ring, star
from whichnode import InputError
from whichnode.web import server
from whichnode.web.guard import MAX_BODY

TOKEN = "a-token-for-tests"


class Client(TestClient):
    def __init__(self, project, **options):
        application = server.application(project, TOKEN, **options)
        super().__init__(application, "http://127.0.0.1:8765", headers={"Authorization": f"Bearer {TOKEN}"})

    def write(self, path, **body):
        return self.post(f"/api/{path}", json={"who": "ann"} | body).raise_for_status().json()

    def read(self, path, **query):
        return self.get(f"/api/{path}", params=query).raise_for_status().json()

    def hand(self, who="ann"):
        return self.write("hand", who=who)["cards"]


def test_every_route_needs_the_token(make_project):
    client = Client(make_project())
    routes = client.read("openapi.json")["paths"] | {"/": ["get"], "/api/openapi.json": ["get"]}
    assert {"/api/hand", "/api/answer", "/api/predictions.csv"} < routes.keys()
    for path, methods in routes.items():
        for method in methods:
            for wrong in ("", "Bearer ", f"Bearer {TOKEN}x"):
                assert client.request(method, path, headers={"Authorization": wrong}).status_code == 401
    assert client.get("/?token=é", headers={"Authorization": ""}).status_code == 401
    assert client.get(f"/?token={TOKEN}", headers={"Authorization": ""}).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:8765"}, 200),
        ({"Host": "Labels.test", "Origin": "https://labels.test"}, 200),
        ({"Host": "other.test:8765"}, 403),
        ({"Host": "127.0.0.1.other.test"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(make_project, headers, status):
    project = make_project()
    body = {"who": "ann", "node": "n1", "label": "bot"}
    response = Client(project, hosts=["labels.test"]).post("/api/answer", json=body, headers=headers)
    assert response.status_code == status
    assert bool(project.labels()) == (status == 200)
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_bad_requests_are_refused_and_change_nothing(make_project):
    project = make_project()
    client, good = Client(project), {"who": "ann", "node": "n1", "label": "bot"}
    assert client.post("/api/answer", json=good | {"label": "x" * MAX_BODY}).status_code == 413
    assert client.post("/api/answer", content=iter([b"{}"])).status_code == 411
    assert client.post("/api/answer", content=b"{").status_code == 422
    halved = json.dumps(good | {"label": "\ud83d"})  # half an emoji
    assert (
        client.post("/api/answer", content=halved, headers={"Content-Type": "application/json"}).status_code
        == 422
    )
    for bad in ({"node": "stranger"}, {"label": " "}, {"who": ""}):
        assert client.post("/api/answer", json=good | bad).status_code == 400
    assert "no node 'stranger'" in client.get("/api/card?node=stranger").json()["detail"]
    assert project.labels() == {}


def test_audit_nodes_come_at_their_share_and_their_predictions_stay_on_the_server(make_project):
    project = make_project(known=9)
    client, cards = Client(project, audit_share=0.25), []
    for _ in range(8):
        hand, labels = client.hand(), project.labels()
        audits = [card["node"] for card in hand if card["audit"]]
        mapped = {point["node"]: point["label"] for point in client.read("map")["points"]}
        assert all(
            mapped[node] is None and client.read("card", node=node)["prediction"] is None for node in audits
        )
        for card in hand:
            assert bool(card["prediction"]) == bool(card["influences"]) == (not card["audit"])
            around, visible = card["neighbourhood"], {} if card["audit"] else labels
            assert all(each["label"] == visible.get(each["node"]) for each in around["shown"])
            assert visible or not (around["known"] or any(each["beyond"] for each in around["shown"]))
            client.write(
                "answer", node=card["node"], label=["shop", "bot", "news"][int(card["node"][1:]) % 3]
            )
        cards += hand
    assert {card["node"] for card in cards if card["audit"]} == project.drawn()
    assert client.read("status")["audited"] == 10


def test_people_share_out_every_node_once(make_project):
    project = make_project(ring(33))
    client, seen = Client(project, audit_share=0.4), []
    for _ in range(8):
        hands = {who: client.hand(who) for who in ("ann", "bob")}
        for who, cards in hands.items():
            seen += [card["node"] for card in cards]
            for card in cards:
                client.write("answer", who=who, node=card["node"], label="bot")
    assert sorted(map(int, seen)) == list(range(33))


def test_a_hand_is_kept_and_a_batch_from_the_command_line_is_not_lost(make_project):
    project = make_project()
    client = Client(project)
    assert client.hand("Ann") == client.hand("ann ")
    batch = project.ask(12, who="bob")
    assert [card["node"] for card in client.hand("bob")] == batch[:5]
    assert project.status()["reserved"]["bob"] == 12


@pytest.mark.parametrize(
    ("task", "first", "second"), [("classification", "Shop", "bot"), ("regression", "1", "2.50")]
)
def test_sending_a_change_twice_does_no_more_than_once(make_project, task, first, second):
    project = make_project(task=task)
    client = Client(project)
    for path, label in [("answer", first), ("answer", second), ("undo", second)]:
        client.write(path, node="n1", label=label)
        client.write(path, node="n1", label=label)
    assert project.labels() == {"n1": 1.0 if task == "regression" else "shop"}
    client.write("answer", node="n2", label=None)
    assert [client.write("undo", node="n2", label=None)["undone"] for _ in range(2)] == [True, False]


def test_a_hub_is_shown_by_a_few_neighbours_with_every_answer_counted(make_project):
    project = make_project(star(5001))
    project.tell({node: "bot" if node % 300 else "shop" for node in range(100, 5001, 100)})
    around = Client(project).read("card", node="0")["neighbourhood"]
    assert (around["degree"], around["known"]) == (5000, [["bot", 34], ["shop", 16]])
    assert len({each["node"] for each in around["shown"]}) == 10


def test_a_caption_starts_with_the_title_however_long_the_other_columns_are(make_project):
    columns = {"price": ["12.50"] * 3, "body": ["word " * 50] * 3, "title": ["Oak bench"] * 3}
    [row, *_] = Client(make_project(ring(3, columns=columns))).read("search", q="oak")["rows"]
    assert row["caption"].startswith("Oak bench · word word")


def test_a_neighbourhood_has_its_links_and_the_answers_beyond(make_project):
    project = make_project(from_edges(6, [(0, 1), (0, 2), (0, 3), (1, 2), (3, 4), (4, 5)]))
    project.tell({2: "shop", 4: "bot", 5: "news"})
    around = Client(project).read("card", node="0")["neighbourhood"]
    shown = [(each["node"], each["label"], each["beyond"]) for each in around["shown"]]
    assert shown == [("2", "shop", []), ("1", None, []), ("3", None, ["bot"])]
    assert around["links"] == [[1, 0]]


@pytest.mark.parametrize("name", ["no edges", "nothing", "one edge", "one node", "equal rows"])
def test_every_view_has_its_data_on_awkward_graphs(make_project, name):
    client = Client(make_project(awkward()[name]))
    for label in ("shop", "bot"):
        points = client.read("map")["points"]
        assert np.isfinite([(point["x"], point["y"]) for point in points]).all()
        for card in client.hand()[:1]:
            client.write("answer", node=card["node"], label=label)
    assert client.read("review")["history"]["total"] == client.read("status")["labelled"] > 0


def test_answers_of_removed_nodes_stay_in_the_history(make_project):
    project = make_project(known=3)
    client = Client(project)
    client.hand()
    project.update(ring(20))
    assert {row["caption"] for row in client.read("review")["history"]["rows"]} == {"No longer in the graph"}
    assert {card["node"] for card in client.hand()} < set(project.graph.ids)


def test_the_download_is_safe_for_spreadsheets(make_project):
    project = make_project()
    project.tell({"n0": "=1+1", "n1": "bot"})
    rows = list(
        csv.reader(io.StringIO(Client(project).get("/api/predictions.csv").content.decode("utf-8-sig")))
    )
    assert rows[0] == ["id", "label", "confidence", "source"]
    assert (len(rows), rows[1][:2]) == (121, ["n0", "'=1+1"])


def test_options_that_cannot_work_are_refused(make_project):
    project = make_project()
    with pytest.raises(InputError, match="audit share"):
        server.application(project, TOKEN, audit_share=20)
    with pytest.raises(InputError, match="no picture"):
        server.application(project, TOKEN, picture=3)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="Cannot listen"):
        server.serve(project, print, port=taken.getsockname()[1])


def test_the_token_is_private_and_lasts_until_a_new_one_is_asked_for(make_project, monkeypatch):
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    project, addresses = make_project(), []
    for new in (False, False, True):
        server.serve(project, addresses.append, port=0, new_token=new)
    first, second, third = (address.split("token=")[1] for address in addresses)
    assert addresses[0].startswith("http://127.0.0.1:") and first == second != third and len(first) > 30
    assert (project.folder / server.TOKEN_FILE).stat().st_mode & 0o077 == 0
