import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from whichnode import InputError, Notice, Project, read_graph
from whichnode.io import Recipe, read_dataset
from whichnode.io.columns import text_models
from whichnode.io.columns.text_models import DEFAULT, encode
from whichnode.io.formats.typed import read_frame


def sentences(graph):
    return graph.kind.features["sentences"].matrix


def test_text_gets_words_and_vectors_whose_distances_are_the_models(encoded, nodes):
    nodes = nodes[:60].copy()
    nodes.loc[7, "title"] = ""
    data = read_dataset(nodes=nodes)
    assert [*data.graph.kind.features] == ["words", "sentences"]
    assert data.schema.text_model == DEFAULT and f"Text model: {DEFAULT}" in data.summary.lines()
    assert sorted(encoded) == sorted(nodes["title"].drop(7)) and not sentences(data.graph)[7].any()
    vectors, rows = encode(DEFAULT, [*nodes["title"][:7]]), sentences(data.graph)[:7]
    distances = [np.linalg.norm(each[:, None] - each, axis=2) for each in (vectors, rows)]
    np.testing.assert_allclose(*distances, atol=0.01)


@pytest.mark.parametrize("off", ["none", "None"])
def test_none_turns_it_off(encoded, nodes, off):
    data = read_dataset(nodes=nodes, text_model=off)
    assert (
        [*data.graph.kind.features] == ["words"]
        and not encoded
        and not data.summary.lines()[-1].count("text")
    )


def test_a_table_without_text_needs_no_model(encoded):
    data = read_dataset(nodes={"id": ["a", "b", "c"], "size": [1, 2, 4]})
    assert not encoded and data.schema.text_model is None


def test_the_shortest_column_comes_first(encoded, nodes):
    read_graph(nodes=nodes.assign(body="fruit1 " * 300 + nodes["title"])[["id", "body", "title"]][:30])
    assert all(text.partition("\n")[0] in {*nodes["title"]} for text in encoded)


@pytest.mark.parametrize("change", ["{} " * 40, "{} " + "same " * 5])
def test_the_finer_axes_fade_for_long_text_and_for_text_that_looks_all_alike(encoded, nodes, change):
    def last_axis(titles):
        graph = read_graph(nodes=nodes.assign(title=titles)[:150])
        return np.linalg.norm(Recipe.of(graph).featurisers["node"].sentences.axes[:, -1])

    assert last_axis(nodes["title"]) > 0.7
    assert last_axis([change.replace("{}", title) for title in nodes["title"]]) < 0.2


def test_much_text_is_sampled_and_the_rest_estimated(encoded):
    rng = np.random.default_rng(0)
    words = [f"{topic}{at}" for topic in ("fig", "saw", "owl") for at in range(9)]
    nodes = pd.DataFrame({"id": range(2_000), "text": [" ".join(rng.choice(words, 5)) for _ in range(2_000)]})
    data = read_dataset(nodes=nodes, text_budget=5_000, neighbours=0)
    assert len(encoded) < 400 and any("--text-budget" in notice for notice in data.summary.notices)
    exact = Recipe.of(data.graph).featurisers["node"].sentences.coordinates([*nodes["text"][:200]])
    assert np.corrcoef(exact.ravel(), sentences(data.graph)[:200].ravel())[0, 1] > 0.9


@pytest.mark.parametrize("budget", [None, 500])
def test_new_rows_are_read_as_the_old_ones_were(encoded, nodes, budget):
    graph = read_graph(nodes=nodes, text_budget=budget)
    again = Recipe.of(graph).featurisers["node"](read_frame(nodes[5:8])[""])
    np.testing.assert_allclose(again["sentences"].matrix, sentences(graph)[5:8], atol=1e-5)


@pytest.mark.parametrize("budget", [0, -1])
def test_a_budget_is_above_zero(nodes, budget):
    with pytest.raises(InputError, match="above 0"):
        read_graph(nodes=nodes, text_budget=budget)


@pytest.fixture
def project(tmp_path, nodes):
    def create():
        nodes[:200].to_csv(tmp_path / "nodes.csv", index=False)
        made = Project.create(tmp_path / "p", read_graph(nodes=tmp_path / "nodes.csv"))
        nodes.to_csv(tmp_path / "nodes.csv", index=False)
        return made

    return create


def test_an_update_encodes_only_new_text(encoded, project, nodes):
    with project() as made:
        encoded.clear()
        made.update_from_files()
        assert sorted(encoded) == sorted(nodes["title"][200:]) and len(sentences(made.graph)) == len(nodes)


def test_without_the_model_reading_goes_on_with_words_and_stays_so(encoded, offline, project, monkeypatch):
    online = text_models._loaded
    offline()
    with pytest.warns(Notice, match="words alone"):
        made = project()
    monkeypatch.setattr(text_models, "_loaded", online)
    with made:
        made.update_from_files()
        assert [*made.graph.kind.features] == ["words"]
        made.update_from_files(text_model="default")
        assert "sentences" in made.graph.kind.features


def test_a_project_never_drops_its_model_unasked(encoded, offline, project):
    with project() as made:
        offline()
        with pytest.raises(InputError, match="--text-model none"):
            made.update_from_files()
        assert len(sentences(made.graph)) == 200


def test_vectors_that_hold_a_copy_of_the_labels_go_with_it(encoded, nodes, truth, tmp_path):
    notes = [f"this one is a {topic}" for topic in truth.values()]
    graph = read_graph(nodes=nodes.assign(note=notes), text_columns=["note"])
    with Project.create(tmp_path / "p", graph, labels=dict([*truth.items()][:150])) as made:
        assert "note" not in made.graph.columns and "sentences" not in made.graph.kind.features


def test_other_models_are_loaded_by_sentence_transformers(nodes, monkeypatch):
    def load(name, revision):
        if (name, revision) != ("lengths", "v2"):
            raise OSError("no such model")
        return SimpleNamespace(encode=lambda texts, **_: np.array([[len(text), 9] for text in texts]))

    monkeypatch.setitem(sys.modules, "sentence_transformers", SimpleNamespace(SentenceTransformer=load))
    assert sentences(read_graph(nodes=nodes, text_model="lengths@v2")).shape == (len(nodes), 2)
    with pytest.raises(InputError, match="'other' cannot be loaded"):
        read_graph(nodes=nodes, text_model="other")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"\.\[embeddings\]"):
        read_graph(nodes=nodes, text_model="another")


def test_a_damaged_folder_gets_one_message(nodes, tmp_path):
    (tmp_path / "model.onnx").write_text("nothing")
    with pytest.raises(InputError, match="missing or damaged"):
        read_graph(nodes=nodes, text_model=str(tmp_path))
