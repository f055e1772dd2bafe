"""The real model. These tests skip where it cannot be downloaded."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from whichnode.io.columns.text_models import DEFAULT, Unavailable, _fetched, encode

TEXTS = ["A dog barks.", "The puppy is noisy.", "Interest rates fell.", "日本語 " * 900]


@pytest.fixture(scope="module")
def vectors():
    try:
        return encode(DEFAULT, TEXTS)
    except Unavailable as error:
        pytest.skip(str(error))


def test_it_knows_what_words_mean_whatever_the_company(vectors):
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    np.testing.assert_allclose(encode(DEFAULT, TEXTS[:1])[0], vectors[0], atol=1e-6)


def test_a_folder_serves_as_well(vectors, tmp_path):
    shutil.copy(_fetched("onnx/model_quantized.onnx"), tmp_path / "model.onnx")
    shutil.copy(_fetched("tokenizer.json"), tmp_path)
    np.testing.assert_allclose(encode(str(tmp_path), TEXTS), vectors, atol=1e-6)


def init(folder, **environment):
    rows = [
        f"n{at},{text}" for at, text in enumerate(["A dog barks at night", "Bank rates fell again today"])
    ]
    (folder / "nodes.csv").write_text("\n".join(["id,text", *rows]), "utf-8")
    code = (
        "import sys, whichnode as wn; graph = wn.read_graph(nodes='nodes.csv');"
        "print(*graph.kind.features, *wn.Learner(graph, classes=['finance', 'pets']).predict().labels);"
        "assert 'torch' not in sys.modules"
    )
    environment = os.environ | {"WHICHNODE_TEXT_MODEL": ""} | environment
    return subprocess.run(
        [sys.executable, "-c", code], cwd=folder, env=environment, capture_output=True, text=True, check=True
    )


def test_once_it_is_here_it_needs_neither_a_network_nor_torch(vectors, tmp_path):
    done = init(tmp_path, HF_HUB_OFFLINE="1")
    assert done.stdout.split() == ["words", "sentences", "pets", "finance"] and "Download" not in done.stderr


def test_without_a_network_reading_says_so_and_goes_on(tmp_path):
    done = init(tmp_path, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "empty"))
    assert done.stdout.split() == ["words", "None", "None"] and "words alone" in done.stderr
