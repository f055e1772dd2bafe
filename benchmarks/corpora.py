"""Texts with classes, as tables for `read_graph`: two public graphs, and three kinds that suit no encoder."""

import ast
import gettext
import hashlib
import re
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from benchmarks.data import folder, load

PROGRAMS = ["git", "coreutils", "gnupg2", "gtk30-properties", "dpkg", "bash", "wget", "psql-15"]
PACKAGES = ["scipy/stats", "scipy/signal", "scipy/linalg", "scipy/optimize", "sklearn", "pandas", "networkx"]


class Corpus(NamedTuple):
    texts: list[str]
    truth: np.ndarray
    test: np.ndarray
    edges: dict | None = None
    classes: list[str] | None = None

    @property
    def pool(self):
        return np.setdiff1d(np.flatnonzero(self.truth >= 0), self.test)

    def tables(self):
        return self.edges, {"id": range(len(self.texts)), "text": self.texts}


def titles():
    with np.load(folder() / "citeseer_m10_text.npz") as file:
        return _of_graph("citeseer_m10_text", file["node_text"].tolist())


def page_names():
    pages = pd.read_csv(folder() / "raw/facebook/facebook_target.csv", keep_default_na=False)
    corpus = _of_graph("facebook", pages["page_name"].tolist())
    return corpus._replace(classes=pages["page_type"].groupby(corpus.truth).first().tolist())


def gibberish():
    """The titles, with each word replaced by a hash of it."""

    def hashed(word):
        return "".join(chr(97 + byte % 26) for byte in hashlib.sha256(word[0].lower().encode()).digest()[:7])

    corpus = titles()
    return corpus._replace(texts=[re.sub(r"\w+", hashed, text) for text in corpus.texts])


def messages(language):
    """Translated messages of Debian's programs. The class is the program."""
    found = []
    for program in PROGRAMS:
        catalogue = gettext.translation(program, "/usr/share/locale", [language], fallback=True)
        found.append([text for text in getattr(catalogue, "_catalog", {}).values() if len(text) > 20])
    return _of_classes([texts for texts in found if len(texts) > 100])


def docstrings():
    """Those of over 800 characters, less the package's own names. The class is the package."""
    found = []
    for package in PACKAGES:
        name, *part = package.split("/")
        files = sorted(Path(find_spec(name).origin).parent.joinpath(*part).rglob("*.py"))
        nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
        texts = (
            ast.get_docstring(node) for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)
        )
        own = re.compile(rf">>>.*|\b({'|'.join([name, *part])})\b")
        found.append([own.sub("", text) for text in texts if text and len(text) > 800])
    return _of_classes(found)


def _of_graph(name, texts):
    data = load(name)
    edges = sp.triu(data.graph.adjacency, format="coo")
    return Corpus(texts, data.truth, data.test, {"source": edges.row, "target": edges.col})


def _of_classes(classes, most=800):
    rng = np.random.default_rng(0)
    classes = [rng.permutation(np.array(sorted({*texts}), object))[:most] for texts in classes]
    truth = np.repeat(range(len(classes)), [*map(len, classes)])
    order = rng.permutation(len(truth))
    return Corpus(np.concatenate(classes)[order].tolist(), truth[order], np.arange(len(truth) * 3 // 10))
