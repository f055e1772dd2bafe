"""The sentence encoder: what it adds to words, what class names add, and what it costs."""

import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import corpora
from benchmarks.protocol import means, measure, run_parts
from benchmarks.publish import table
from whichnode import Learner, read_graph
from whichnode.simulate import Case

CORPORA = {
    "M10 titles": corpora.titles,
    "Facebook page names": corpora.page_names,
    "Long: docstrings": corpora.docstrings,
    "German messages": partial(corpora.messages, "de"),
    "Russian messages": partial(corpora.messages, "ru"),
    "Japanese messages": partial(corpora.messages, "ja"),
    "Meaningless: hashed titles": corpora.gibberish,
}
SAMPLE = {"M10 titles": 150_000, "Facebook page names": 100_000}  # as a budget, for a third of the texts


@cache
def case(name, **options):
    corpus = CORPORA[name]()
    return Case(name, read_graph(*corpus.tables(), **options), corpus.truth, corpus.pool, corpus.test)


def curve(case, checkpoints=("5c", "20c")):
    results = measure([case], checkpoints=checkpoints)
    return [f"{value:.1f}" for value in means(results, by="budget")]


def accuracy():
    lines = []
    for name in CORPORA:
        readings = [{"text_model": "none"}, {}] + [{"text_budget": SAMPLE.get(name)}] * (name in SAMPLE)
        cells = [" / ".join(curve(case(name, **options))) for options in readings]
        lines.append([name, *cells, ""][:4])
    noisy = case("M10 titles")
    rng, corpus = np.random.default_rng(0), corpora.titles()
    edges, nodes = corpus.tables()
    size = len(corpus.texts)
    nodes |= {"price": rng.lognormal(9, 2, size), "age": rng.normal(40, 9, size)}
    nodes |= {"town": rng.choice([*"abcdef"], size)}
    graphs = (read_graph(edges, nodes, text_model=model) for model in ("none", "default"))
    cells = [" / ".join(curve(replace(noisy, graph=graph))) for graph in graphs]
    lines.insert(1, ["The same and three columns of noise", *cells, ""])
    return {"accuracy": table(["Text", "Words alone", "With the encoder", "Estimated from a sample"], lines)}


def names():
    whole, true = case("Facebook page names"), corpora.page_names().classes
    namings = {
        "Numbers, which give no hints": range(len(true)),
        f"The data's own: {', '.join(true)}": true,
        "Those, each on the wrong class": true[1:] + true[:1],
        "Unrelated: red, green, blue, amber": ["red", "green", "blue", "amber"],
    }
    lines = []
    for title, classes in namings.items():
        truth = np.array(classes)[whole.truth]
        guesses = Learner(whole.graph, classes=classes).predict(whole.test).labels
        alone = "" if guesses[0] is None else f"{100 * np.mean(guesses == truth[whole.test]):.1f}"
        lines.append([title, alone, *curve(replace(whole, truth=truth), ("2c", "5c", "20c"))])
    return {"names": table(["Class names", "No answers", "2c", "5c", "20c"], lines)}


def processor_seconds(*arguments):
    before = os.times()
    subprocess.run([sys.executable, "-m", "whichnode", *map(str, arguments)], check=True, capture_output=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def speed():
    """Each text has random words of the titles, and each node has five random edges."""
    titles, rng, lines = np.array(corpora.titles().texts, object), np.random.default_rng(0), []
    words = np.array(" ".join(titles).split(), object)
    for title, (size, length) in {"1,000,000 of 9 words": (10**6, 9), "100,000 of 200": (10**5, 200)}.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            texts = [*map(" ".join, rng.choice(words, (size, length)))]
            pd.DataFrame({"id": range(size), "text": texts}).to_parquet(folder / "nodes.parquet")
            ends = rng.integers(size, size=(5 * size, 2))
            pd.DataFrame(ends, columns=["source", "target"]).to_parquet(folder / "edges.parquet")
            files = "--nodes", folder / "nodes.parquet", "--edges", folder / "edges.parquet"
            alone, both = (
                processor_seconds("init", folder / model, *files, "--text-model", model)
                for model in ("none", "default")
            )
        lines.append([title, f"{alone:.0f} s", f"{both:.0f} s", f"{both / alone:.1f}"])
    return {"speed": table(["Texts", "Words alone", "With the encoder", "Ratio"], lines)}


def main():
    run_parts(__doc__, "text.md", [accuracy, names, speed])
