"""A stand-in for a chat server on loopback, and a project whose nodes say their class."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import pytest

from tests.cli.conftest import run  # noqa: F401
from tests.graphs import planted
from whichnode import Project
from whichnode.llm import server

TRUTH = {f"n{at}": ["shop", "bot", "fan"][number] for at, number in enumerate(planted()[1])}


class Call(NamedTuple):
    node: str
    headers: dict
    body: dict
    at: float


class Raw(NamedTuple):
    status: int
    body: str = ""
    headers: tuple = ()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        node = json.loads(body["messages"][-1]["content"])["item"]["id"]
        call = Call(node, dict(self.headers), body, time.monotonic())
        with self.server.lock:
            self.server.calls.append(call)
            number = len(self.server.calls)
        reply = self.server.behave(call, number)
        if not isinstance(reply, Raw):
            reply = Raw(200, json.dumps({"choices": [{"message": {"role": "assistant", "content": reply}}]}))
        self.send_response(reply.status)
        for header in ("Content-Type", "application/json"), *reply.headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    """`behave(call, its number)` gives a reply's text or a `Raw` response. By default it is always right."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.calls, self.lock, self.closing = [], threading.Lock(), threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def behave(self, call, number):
        return TRUTH[call.node]

    def hang(self):
        self.closing.wait()

    def handle_error(self, *_):
        pass  # a client that gave up

    @property
    def nodes(self):
        return [call.node for call in self.calls]


@pytest.fixture
def start(monkeypatch):
    pytest.importorskip("openai")
    monkeypatch.setattr(server, "FIRST_PAUSE", 0.001)
    monkeypatch.delenv(server.KEY, raising=False)
    started = []

    def start():
        started.append(stand_in := StandIn())
        threading.Thread(target=stand_in.serve_forever, args=[0.01], daemon=True).start()
        return stand_in

    yield start
    for stand_in in started:
        stand_in.closing.set()
        stand_in.shutdown()
        stand_in.server_close()


@pytest.fixture
def stand_in(start):
    return start()


@pytest.fixture(scope="session")
def graph():
    return planted(ids=list(TRUTH), columns={"text": [f"about {node}" for node in TRUTH]})[0]


@pytest.fixture
def project(tmp_path, graph):
    with Project.create(tmp_path / "p", graph, classes=["shop", "bot", "fan"]) as project:
        yield project
