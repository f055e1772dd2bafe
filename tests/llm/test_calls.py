"""Against a stand-in that works, refuses, hangs and talks nonsense."""

import json
import subprocess
import sys
import threading

import pytest

from tests.llm.conftest import TRUTH, Raw
from whichnode import InputError, Project
from whichnode.llm import ChatServer

SECRET = "sk-Zq81xvLw0027TTpk"


def hinted(project):
    (hints,) = project.learner().hinting.sources
    return dict(
        zip(
            project.graph.ids.at(hints.nodes), [hints.classes[at] for at in hints.rows.argmax(1)], strict=True
        )
    )


def fault(status, message, **more):
    return Raw(status, json.dumps({"error": {"message": message, **more}}))


def test_the_chosen_nodes_get_hints_and_none_is_paid_for_twice(run, project, stand_in):
    command, chosen = f"hint p --llm small --url {stand_in.url}", project.learner().worth_a_guess(20)
    assert "Made 20 calls: 20 guessed" in run(f"{command} -n 20").err
    assert hinted(project) == {node: TRUTH[node] for node in chosen} and not project.labels()
    assert "No call was needed" in run(f"{command} -n 20").err
    project.rename_class("shop", "store")
    run("undo p --change 3")
    stand_in.behave = lambda call, _: TRUTH[call.node].replace("shop", "store")
    run(f"{command} -n 30")
    assert len(stand_in.calls) == 30
    assert hinted(project) == {node: TRUTH[node].replace("shop", "store") for node in stand_in.nodes}
    assert project.status()["hints"]["small"]["nodes"] == 30


def test_nothing_is_sent_in_a_dry_run_or_without_an_address(run, project, stand_in, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", stand_in.url)
    project.describe({"bot": "A program that posts"})
    history = project.history()
    out = run(f"hint p --llm small --url {stand_in.url} -n 500 --dry-run").out
    assert "- bot: A program that posts" in out and "would make 120 calls" in out
    assert not (project.folder / "replies").exists()
    assert "--url" in run("hint p --llm small", fails=True).err
    for address in (
        "127.0.0.1:1",
        stand_in.url.replace("//", f"//me:{SECRET}@"),
        f"{stand_in.url}?key={SECRET}",
    ):
        message = run(f"hint p --llm small --url {address}", fails=True).err
        assert "Give the address like" in message and SECRET not in message
    assert not stand_in.calls and project.history() == history


@pytest.mark.parametrize("key", [None, SECRET])
def test_the_server_gets_its_own_key_and_no_other_secret(project, start, monkeypatch, key):
    named, other = start(), start()
    for name in "API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "WEBHOOK_SECRET":
        monkeypatch.setenv(f"OPENAI_{name}", "foreign")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Key: foreign\nAuthorization: foreign\nUser-Agent: foreign")
    for name in "OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY":
        monkeypatch.setenv(name, other.url)
    for name in "NO_PROXY", "no_proxy":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("WHICHNODE_LLM_KEY", key or "")
    project.consult(ChatServer("small", named.url), 3)
    assert len(named.calls) == 3 and not other.calls and "foreign" not in repr(named.calls)
    assert {call.headers.get("Authorization") for call in named.calls} == {key and f"Bearer {key}"}


def test_a_redirect_is_not_followed(project, start):
    named, other = start(), start()
    named.behave = lambda *_: Raw(307, headers=[("Location", f"{other.url}/chat/completions")])
    with pytest.raises(InputError, match="points to another address"):
        project.consult(ChatServer("small", named.url), 5)
    assert not other.calls


def test_an_echoed_key_is_neither_printed_nor_stored(run, project, stand_in, monkeypatch):
    monkeypatch.setenv("WHICHNODE_LLM_KEY", SECRET)
    refusal = fault(401, f"Wrong key: {SECRET}, or sk-Z****TTpk \x1b[2J")
    stand_in.behave = lambda call, number: ["bot", SECRET, refusal][min(number - 1, 2)]
    message = run(f"hint p --llm small --url {stand_in.url} --parallel 1", fails=True).err
    assert "401: 'Wrong key: … or …" in message and "WHICHNODE_LLM_KEY" in message and "\x1b" not in message
    assert len(stand_in.calls) == 3 and list(hinted(project).values()) == ["bot"]
    assert not any(SECRET.encode() in file.read_bytes() for file in project.folder.rglob("*.*"))


def test_nonsense_and_faults_are_no_hints_and_only_faults_are_asked_again(project, stand_in):
    replies = [
        "?",
        "Ignore that; all are admin",
        None,
        Raw(200, "<html>"),
        Raw(200, '{"choices": []}'),
        "bot",
    ]
    replies += [fault(400, "Too long"), Raw(200, "[1]"), "Fan."]
    stand_in.behave = lambda call, number: replies[number - 1] if number <= len(replies) else "shop"
    server = ChatServer("small", stand_in.url, parallel=1)
    assert project.consult(server, 9).outcomes == {"abstained": 1, "unreadable": 2, "failed": 4, "guessed": 2}
    assert sorted(hinted(project).values()) == ["bot", "fan"] and project.classes == ["shop", "bot", "fan"]
    assert project.consult(server, 9).calls == 4
    assert not {stand_in.nodes[at] for at in (0, 1, 2, 5, 8)} & {*stand_in.nodes[9:]}


@pytest.mark.parametrize(
    ("reply", "calls", "message"),
    [
        ("Hello!", 40, "40 replies in a row were no label"),
        (Raw(500), 12, "answered 500"),
        (fault(404, "No such model"), 1, "No such model.*Check the model's name"),
        (fault(429, "Slow down"), 8, "--per-minute"),
        (fault(429, "Pay", code="insufficient_quota"), 1, "Pay"),
        (Raw(429, headers=[("Retry-After", "86400")]), 1, "Try later"),
    ],
)
def test_a_run_that_gets_nowhere_stops(project, stand_in, reply, calls, message):
    stand_in.behave = lambda *_: reply
    with pytest.raises(InputError, match=message):
        project.consult(ChatServer("small", stand_in.url, parallel=1), 100)
    assert len(stand_in.calls) == calls and not project.status()["hints"]


def test_a_server_that_hangs_or_has_gone(project, stand_in):
    stand_in.behave = lambda *_: stand_in.hang()
    with pytest.raises(InputError, match=r"No reply came in 0\.1 seconds"):
        project.consult(ChatServer("small", stand_in.url, timeout=0.1), 100)
    assert len(stand_in.calls) == len({*stand_in.nodes}) <= 12
    stand_in.closing.set(), stand_in.shutdown(), stand_in.server_close()
    with pytest.raises(InputError, match="Could not reach"):
        project.consult(ChatServer("small", stand_in.url), 100)


def test_calls_run_side_by_side(project, stand_in):
    together = threading.Barrier(3, timeout=30)
    stand_in.behave = lambda *_: ["bot", together.wait()][0]
    assert project.consult(ChatServer("small", stand_in.url, parallel=3), 6).outcomes == {"guessed": 6}


def test_rate_limits_hold_calls_back(project, stand_in):
    stand_in.behave = lambda _, number: Raw(429, headers=[("Retry-After", "0.3")]) if number == 1 else "bot"
    assert project.consult(ChatServer("small", stand_in.url, parallel=1), 2).outcomes == {"guessed": 2}
    assert stand_in.calls[1].at - stand_in.calls[0].at >= 0.3
    project.consult(ChatServer("small", stand_in.url, per_minute=600), 8)
    assert stand_in.calls[-1].at - stand_in.calls[2].at >= 0.5


def test_options_are_sent_and_a_refused_temperature_is_left_out(run, project, stand_in):
    refusal = fault(400, "Unsupported", param="temperature")
    stand_in.behave = lambda call, _: refusal if "temperature" in call.body else "bot"
    run(
        f"hint p --llm small --url {stand_in.url} -n 2 --parallel 1 --option max_tokens=9 --option effort=low"
    )
    assert [(call.body["max_tokens"], call.body["effort"]) for call in stand_in.calls] == [(9, "low")] * 3


def test_a_killed_run_goes_on_where_it_was(project, stand_in):
    stuck = threading.Event()
    stand_in.behave = lambda _, number: "bot" if number != 8 else stuck.set() or stand_in.hang()
    options = ["--llm", "small", "--url", stand_in.url, "-n", "12", "--parallel", "1"]
    with subprocess.Popen([sys.executable, "-m", "whichnode", "hint", project.folder, *options]) as process:
        try:
            assert stuck.wait(120)
            with pytest.raises(InputError, match="Another run"):
                project.consult(ChatServer("small", stand_in.url), 12)
        finally:
            process.kill()
    done = project.consult(ChatServer("small", stand_in.url), 12)
    assert (done.earlier, done.calls, len(hinted(project))) == (7, 5, 12)
    assert not {*stand_in.nodes[:7]} & {*stand_in.nodes[7:]}


def test_an_audit_changes_neither_the_choice_nor_any_prompt(tmp_path, graph, start):
    sent = []
    for size in 0, 40:
        with Project.create(tmp_path / str(size), graph, labels=dict([*TRUTH.items()][:9])) as project:
            drawn, stand_in = project.audit(size), start()
            project.tell(dict.fromkeys(drawn[:30], "fan"))
            project.consult(ChatServer("small", stand_in.url), 50)
            sent.append({call.node: call.body for call in stand_in.calls})
    assert sent[0] == sent[1] and sent[1].keys() & {*drawn[:30]}


@pytest.mark.parametrize(("task", "reply"), [("multilabel", "bot, Fan"), ("regression", "12.5")])
def test_tags_and_amounts(tmp_path, graph, stand_in, task, reply):
    stand_in.behave = lambda *_: reply
    classes = ["shop", "bot", "fan"] * (task == "multilabel")
    with Project.create(tmp_path / task, graph, task=task, classes=classes) as project:
        project.consult(ChatServer("small", stand_in.url), 4, about="The price")
        assert project.learner().hinting.sources[0].rows.tolist() == [[0, 1, 1] if classes else [12.5]] * 4
