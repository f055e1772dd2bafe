"""New rows: accuracy beside a rebuild, how many old predictions move, and the time to add and to score."""

import http.client
import json
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import scipy.sparse as sp

from benchmarks.data import Data, folder, load, load_table
from benchmarks.generated import planted
from benchmarks.protocol import run_parts, settings
from benchmarks.publish import mean_and_error, table
from benchmarks.speed import timed
from whichnode import Graph, Learner, Project, read_graph
from whichnode.graph import Features, Ids, Kind, Relation
from whichnode.graph.addition import Addition
from whichnode.graph.grown import grown
from whichnode.graph.splitting import edges_at
from whichnode.progress import track

GRAPHS = [
    "cora",
    "citeseer",
    "pubmed",
    "amazon_photo",
    "facebook",
    "lastfm_asia",
    "blogcatalog",
    "chameleon_filtered",
]
TABLES = ["acm", "freebase", "imdb", "amlsim", "minesweeper"]
FEW, MANY = 100, 1_000  # answers, without fitted sources and with them
COMMAND = [sys.executable, "-m", "whichnode"]


def held_back(graph, new):
    """The graph without the nodes at these sorted positions, and an addition of them with their edges."""
    old, label = np.setdiff1d(np.arange(graph.n_nodes), new), graph.kind.name
    places, relations, parts = np.argsort(np.append(old, new)), graph.relations, ([], [])
    if graph.is_plain:
        entries = sp.triu(graph.adjacency, format="coo")
        relations = [Relation("edges", label, label, np.array(entries.coords), False, entries.data)]
    for relation in relations:
        own = (np.array(relation.kinds) == label)[:, None]
        ends = np.where(own, places[relation.ends * own], relation.ends)
        late = (own & (ends >= len(old))).any(axis=0)
        for part, mask in zip(parts, (~late, late), strict=True):
            part.append(edges_at(replace(relation, ends=ends, columns={}), mask))

    def some(kind, at):
        features = {name: Features(matrix[at], scaled) for name, (matrix, scaled) in kind.features.items()}
        return Kind(kind.name, Ids(kind.ids.at(at)), features)

    others = [replace(kind, columns={}) for kind in graph.kinds.values()][1:]
    return (
        Graph.from_relations([some(graph.kind, old), *others], parts[0]),
        Addition([some(graph.kind, new), *(some(kind, new[:0]) for kind in others)], parts[1]),
    )


def told(graph, answers):
    learner = Learner(graph)
    learner.tell(answers)
    return learner


def one_draw(data, seed):
    """For each number of answers, the shares that are right, and that move when 5% or one node is added."""
    rng, size = np.random.default_rng(seed), data.graph.n_nodes // 20
    new = np.sort(rng.permutation(data.pool if settings.tune else data.test)[:size])
    asked = rng.permutation(np.setdiff1d(data.pool, new)).tolist()
    base, addition = held_back(data.graph, new)
    larger, one = grown(base, addition), first_of(addition, base)
    for count in (FEW, MANY):
        answers = {node: data.truth[node] for node in asked[: min(count, len(asked) // 2)]}
        before, after, plus_one = (
            told(each, answers).predict().labels for each in (base, larger, grown(base, one))
        )
        yield {
            "answers": count,
            "rebuilt": np.mean(told(data.graph, answers).predict(new).labels == data.truth[new]),
            "added": np.mean(after[len(before) :] == data.truth[new]),
            "moved": np.mean(after[: len(before)] != before),
            "one": np.mean(plus_one[:-1] != before),
        }


def first_of(addition, base):
    """Its first node, with the edges to old nodes."""
    kind, label = addition.kinds[0], base.kind.name
    features = {name: Features(each.matrix[:1]) for name, each in kind.features.items()}
    relations = [
        edges_at(each, (each.ends[np.array(each.kinds) == label] <= base.n_nodes).all(axis=0))
        for each in addition.relations
    ]
    return Addition([Kind(label, Ids(kind.ids[:1]), features), *addition.kinds[1:]], relations)


def accuracy():
    lines, frames = [], []
    for name in track(GRAPHS + TABLES, "Graphs"):
        data = load(name) if name in GRAPHS else load_table(name)
        runs = pd.DataFrame(row for seed in range(settings.seeds or 5) for row in one_draw(data, seed))
        frames.append(runs.assign(graph=name))
    every = pd.concat(frames).assign(gap=lambda runs: runs["added"] - runs["rebuilt"])
    for name, runs in [*every.groupby("graph", sort=False), ("**All**", every)]:
        cells = [
            cell
            for _, some in runs.groupby("answers")
            for cell in (
                f"{100 * some['rebuilt'].mean():.1f}",
                mean_and_error(some["gap"]),
                f"{some['moved'].mean():.1%}",
            )
        ]
        lines.append([name, *cells, f"{runs['one'].max():.2%}"])
    header = [
        f"{count:,} answers: rebuilt" if not at else each
        for count in (FEW, MANY)
        for at, each in enumerate(("", "added, less that", "old moved"))
    ]
    return {"accuracy": table(["Graph", *header, "Most moved by one node"], lines)}


def lonely():
    adjacency, features, truth = planted(12_000, 150_000, 8, 4, signal=0.4)
    made = Data(Graph(adjacency, features), truth, *np.split(np.arange(12_000), 2))
    lines, shares = [], (0, 0.1, 1)
    for name, data in {"generated": made, **{name: load(name) for name in GRAPHS[:6]}}.items():
        rng, cells = np.random.default_rng(0), []
        new = np.sort(rng.permutation(data.pool if settings.tune else data.test)[: data.graph.n_nodes // 20])
        base, addition = held_back(data.graph, new)
        learner = told(base, {n: data.truth[n] for n in rng.permutation(np.setdiff1d(data.pool, new))[:FEW]})
        for share in shares:
            edges = [edges_at(each, rng.random(len(each)) < share) for each in addition.relations]
            found = learner.score(replace(addition, relations=edges))
            cells.append(f"{np.mean(found.labels == data.truth[new]):.0%} / {found.confidence.mean():.0%}")
        lines.append([name, *cells])
    return {"lonely": table(["Graph", *(f"{share:.0%} of the edges" for share in shares)], lines)}


def shuffled(source, home, rng):
    """A copy of a folder of tables, with the rows of each in another order."""
    shutil.copytree(source, home, copy_function=shutil.copyfile)
    for file in [*home.glob("*.csv"), *home.glob("*.csv.gz")]:
        rows = pd.read_csv(file, dtype=str, keep_default_na=False)
        rows.iloc[order := rng.permutation(len(rows))].to_csv(file, index=False)
        if file.name == "nodes.csv":
            np.save(home / "features.npy", np.load(home / "features.npy")[order])
        elif file.name == "papers.csv":
            with np.load(home / "papers.npz") as arrays:
                matrix = sp.csr_array(sp.load_npz(home / "papers.npz") if "format" in arrays else arrays["x"])
            sp.save_npz(home / "papers.npz", matrix[order])
    return home


def order():
    """Two projects with the same answers, whose files differ only in the order of their rows."""
    lines = []
    for name in track(TABLES, "Graphs"):
        source, rng = folder() / "tables" / name, np.random.default_rng(0)
        known = pd.read_csv(source / "truth.csv", dtype=str).dropna(subset="label").query("split == 'pool'")
        with tempfile.TemporaryDirectory() as scratch:
            homes = source, shuffled(source, Path(scratch) / name, rng)
            graphs = [read_graph(schema=home / "graph.toml") for home in homes]
        lines.append([name])
        for count in (FEW, MANY):
            answers = dict(known.sample(count, random_state=0)[["id", "label"]].to_numpy())
            first, second = (told(graph, answers).predict(graphs[0].ids).labels for graph in graphs)
            lines[-1].append(f"{np.mean(first != second):.2%}")
    return {"order": table(["Graph", f"Moved, at {FEW:,} answers", f"At {MANY:,}"], lines)}


def seconds_of(*arguments):
    """With Python's start."""
    return timed(lambda: subprocess.run([*COMMAND, *map(str, arguments)], check=True, capture_output=True))[0]


@contextmanager
def serving(project):
    """Gives a function that scores some rows, and returns the seconds that it took."""
    with subprocess.Popen(
        [*COMMAND, "serve", str(project), "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            headers = {
                "Authorization": f"Bearer {address.query.removeprefix('token=')}",
                "Content-Type": "application/json",
            }

            def score(rows):
                body, before = json.dumps(rows), time.perf_counter()
                link.request("POST", "/api/score", body, headers)
                assert "predictions" in (reply := json.load(link.getresponse())), reply
                return time.perf_counter() - before

            with closing(http.client.HTTPConnection(address.hostname, address.port)) as link:
                yield score
        finally:
            server.terminate()


def latency(project, requests):
    """Milliseconds at the 95th percentile, after a first request."""
    with serving(project) as score:
        times = np.array([score(rows) for rows in requests])[1:]
    return f"{1000 * np.quantile(times, 0.95):.1f} ms"


def generated(size, home, new=1_000):
    """Writes the files of a graph and of `new` more nodes. Returns the classes, and requests to score."""
    adjacency, features, truth = planted(size + new, 10 * size, 100, 10)
    upper = sp.triu(adjacency, format="coo")
    for name, nodes, edges in (
        ("old", np.arange(size), upper.col < size),
        ("new", np.arange(size, size + new), upper.col >= size),
    ):
        pd.DataFrame({"id": nodes}).to_csv(home / f"{name}_nodes.csv", index=False)
        pd.DataFrame({"source": upper.row[edges], "target": upper.col[edges]}).to_parquet(
            home / f"{name}_edges.parquet"
        )
        np.save(home / f"{name}.npy", features[nodes])
    requests = [
        {
            "nodes": [{"id": node}],
            "edges": [
                {"source": node, "target": other}
                for other in adjacency[[node]].indices.tolist()
                if other < size
            ],
            "features": features[[node]].tolist(),
        }
        for node in range(size, size + 301)
    ]
    return truth, requests


def at_size(size):
    with tempfile.TemporaryDirectory() as scratch:
        home, project = Path(scratch), Path(scratch) / "project"
        truth, requests = generated(size, home)
        old, new = (
            [
                "--nodes",
                home / f"{each}_nodes.csv",
                "--edges",
                home / f"{each}_edges.parquet",
                "--features",
                home / f"{each}.npy",
            ]
            for each in ("old", "new")
        )
        set_up = seconds_of("init", project, *old)
        with Project(project) as opened:
            opened.tell({node: truth[node] for node in range(MANY)})
            opened.ask(1)
        scoring, ask = latency(project, requests), seconds_of("ask", project, "-n", 10)
        add, next_ask = seconds_of("add", project, *new), seconds_of("ask", project, "-n", 10)
    cells = [
        f"{set_up:.1f} s",
        f"{add:.1f} s ({add / set_up:.1%})",
        f"{ask:.1f} s, {next_ask:.1f} s",
        scoring,
    ]
    header = [
        "Nodes",
        "`init`",
        "`add` of 1,000",
        "`ask` before it, and after",
        "Scoring one node",
    ]
    return table(header, [[f"{size:,}", *cells]])


def small():
    return {"small": at_size(100_000)}


def million():
    return {"million": at_size(1_000_000)}


def scoring():
    """One row of real tables, with its edges, under another id."""
    lines = []
    for name, nodes, edges in (("imdb", "movies", None), ("amlsim", "accounts", "transactions")):
        source = folder() / "tables" / name
        rows, known = (
            pd.read_csv(source / f"{each}.csv", dtype=str, keep_default_na=False) for each in (nodes, "truth")
        )
        links, requests = edges and pd.read_csv(source / f"{edges}.csv", dtype=str), []
        for row in rows.sample(301, random_state=0).to_dict("records"):
            key = "id" if "id" in row else "nodeid"
            unseen = {"movie_title": f"{row['movie_title']} again"} if "movie_title" in row else {}
            requests.append({"nodes": [row | unseen | {key: "new"}]})
            if edges:
                ends = links[["sourceNodeId", "targetNodeId"]]
                own = links.assign(**ends.replace(row[key], "new"))[(ends == row[key]).any(axis=1)]
                requests[-1]["edges"] = own.to_dict("records")
        for count in (FEW, MANY):
            with tempfile.TemporaryDirectory() as scratch:
                answers = dict(
                    known.query("label != ''").sample(count, random_state=0)[["id", "label"]].to_numpy()
                )
                with Project.create(
                    Path(scratch), read_graph(schema=source / "graph.toml"), labels=answers
                ) as project:
                    sources = ", ".join(project.learner().default_fit().blend.shares) or "none"
                lines.append([name, f"{count:,}", sources, latency(scratch, requests)])
    return {
        "scoring": table(
            [
                "Graph",
                "Answers",
                "Fitted sources",
                "Scoring one node",
            ],
            lines,
        )
    }


def main():
    run_parts(__doc__, "new-rows.md", [accuracy, lonely, order, scoring, small, million])
