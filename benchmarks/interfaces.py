"""Relations, finding, hints, tags, new rows and the report, through Python, the command and the page."""

import json
import os
import shlex
import shutil
import subprocess
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.generated import HARD, noisy_features, planted_edges
from benchmarks.page import client_of
from benchmarks.protocol import run_parts
from benchmarks.publish import table
from benchmarks.speed import PROGRAM, timed
from tests.web.serving import Server
from whichnode import Project, read_graph

SIZES = {"usual": (10_000, 200), "10×": (100_000, 2_000)}  # accounts, and answers
CLASSES = np.array(["fraud", "shop", "person", "bank", "charity"])
SCHEMA = """label = "account"
[nodes.account]
file = "accounts.csv"
id = "id"
links = { town = "town" }
[edges.paid]
file = "paid.csv"
source = { column = "payer", kind = "account" }
target = { column = "payee", kind = "account" }
"""
NEW = {"nodes": "new_accounts.csv", "edges": "new_paid.csv"}
NEW_FLAGS = "--nodes new_accounts.csv --edges new_paid.csv"
FIND, WHO = {"find": "fraud"}, {"who": "tester"}


def write(n, answers):
    """Accounts with numbers, text and a town; payments with amounts and days; and 1% more as new rows."""
    total = n + n // 100
    ends, truth, rng = planted_edges(total, 5 * total, len(CLASSES), HARD["homophily"])
    words = np.char.add("w", (rng.zipf(1.3, (total, 8)) % 3_000 + 20 * truth[:, None]).astype(str))
    accounts = pd.DataFrame(noisy_features(truth, 8, rng, 0.5).round(3)).add_prefix("x")
    accounts = accounts.assign(note=[*map(" ".join, words)], town=rng.integers(n // 20, size=total))
    paid = pd.DataFrame({"payer": ends[0], "payee": ends[1], "day": rng.integers(365, size=5 * total)})
    paid["amount"] = rng.lognormal(4 + truth[ends[0]] / 4).round(2)
    for prefix, old in (("", True), ("new_", False)):
        accounts[(accounts.index < n) == old].to_csv(f"{prefix}accounts.csv", index_label="id")
        paid[(ends.max(axis=0) < n) == old].to_csv(f"{prefix}paid.csv", index=False)
    labels = pd.Series(CLASSES[truth[:n]], name="label").rename_axis("id")
    pd.concat([labels[truth[:n] == 0][:3], labels[truth[:n] > 0][: answers - 3]]).to_csv("labels.csv")
    labels.where(rng.random(n) < 0.7, "shop").to_csv("guesses.csv")
    labels[-1:].to_csv("answer.csv")
    Path("graph.toml").write_text(SCHEMA)


def created(folder, **options):
    Project.create(folder, read_graph(schema="graph.toml"), labels_file="labels.csv", **options).close()


def steps():
    """{feature: (a call on an open project, a command, a request)}, in the order that they are run."""
    rows = {name: json.loads(pd.read_csv(file).to_json(orient="records")) for name, file in NEW.items()}
    ((node, label),) = pd.read_csv("answer.csv", dtype=str).to_numpy()
    hand = "POST", "hand", WHO
    return {
        "The first batch, which fits the sources": (lambda p: p.ask(5), "ask p -n 5", hand),
        "An answer": (
            lambda p: p.tell_file("answer.csv"),
            "tell p answer.csv",
            ("POST", "answer", {"node": node, "label": label, **WHO}),
        ),
        "The next batch": (lambda p: p.ask(5), "ask p -n 5", ("POST", "hand", {"who": "another"})),
        "A batch to find a class": (
            lambda p: p.ask(5, **FIND),
            "ask p -n 5 --find fraud",
            ("POST", "hand", WHO | FIND),
        ),
        "An audit by score": (
            lambda p: p.audit(40, **FIND),
            "audit p --find fraud",
            ("POST", "audit", WHO | FIND | {"n": 40}),
        ),
        "Status": (lambda p: p.status(**FIND), "status p --find fraud", ("GET", "status?find=fraud", None)),
        "An explanation": (lambda p: p.explain([7]), "explain p 7", ("GET", "card?node=7", None)),
        "Suspects": (lambda p: p.assess().suspects, "suspects p", ("GET", "review", None)),
        "A search for text": (lambda p: p.search("w41"), None, ("GET", "search?q=w41", None)),
        "All predictions": (
            lambda p: p.write_predictions("o.csv"),
            "predict p",
            ("GET", "predictions.csv", None),
        ),
        "A ranked list": (lambda p: p.ranking("fraud"), "predict p --rank fraud", None),
        "Label Studio tasks": (lambda p: p.write_batch(p.ask(50), "t.json"), "ask p -n 50 -o t.json", None),
        "The report": (lambda p: p.write_report("report.html"), "report p", None),
        "Scoring new rows": (lambda p: p.score(**NEW), f"score p {NEW_FLAGS}", ("POST", "score", rows)),
        "Adding them": (lambda p: p.add(**NEW), f"add p {NEW_FLAGS}", None),
        "A batch after that": (lambda p: p.ask(6), "ask p -n 6", None),
        "A rebuild": (lambda p: p.rebuild(), "rebuild p", None),
        "A hint for every node": (lambda p: p.hint_file("guesses.csv"), "hint p guesses.csv", None),
        "A batch with hints": (lambda p: p.ask(7), "ask p -n 7", None),
        "A limit": (lambda p: p.limit(pd.read_csv("guesses.csv")["id"]), "limit p guesses.csv", None),
    }


def command(line):
    subprocess.run(
        [PROGRAM, *shlex.split(line)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
    )


def measured():
    """{feature: seconds through each interface}. Each interface has a project of its own."""
    init = "init {} --schema graph.toml --labels labels.csv"
    times = {"Reading and set-up": [partial(created, "python"), partial(command, init.format("p")), None]}
    times = {name: [work and timed(work)[0] for work in each] for name, each in times.items()}
    shutil.copytree("p", "page")
    with Project("python") as project, Server("serve", "page") as server, client_of(server) as client:

        def send(method, path, body):
            client.request(method, path, json=body, timeout=600).raise_for_status()

        for name, (call, line, request) in steps().items():
            works = (
                partial(call, project),
                line and partial(command, line),
                request and partial(send, *request),
            )
            times[name] = [work and timed(work)[0] for work in works]
    created("tags", task="multilabel")
    with Project("tags") as project, Server("serve", "tags") as server, client_of(server) as client:
        project.ask(5)
        project.tell_file("answer.csv")
        works = partial(project.ask, 5), partial(command, "ask tags -n 6"), partial(send, "POST", "hand", WHO)
        times["The next batch, with tags"] = [timed(work)[0] for work in works]
    return times


def features():
    os.environ["WHICHNODE_TEXT_MODEL"] = "none"
    results = []
    for size in [(1_000, 200), *SIZES.values()]:  # the first only loads the code
        with TemporaryDirectory() as folder, chdir(folder):
            write(*size)
            results.append(measured())
    lines = [
        [
            name,
            *(
                "" if (s := each[name][at]) is None else f"{1000 * s:,.0f}"
                for at in range(3)
                for each in results[1:]
            ),
        ]
        for name in results[0]
    ]
    header = [f"{way}, {size}" for way in ("Python", "Command", "Page") for size in SIZES]
    return {"features": table(["Milliseconds", *header], lines)}


def main():
    run_parts(__doc__, "performance.md", [features])
