"""The benchmarks' usual loaders, on files that are in place: nothing is downloaded."""

import sys

import numpy as np
import pytest
import scipy.sparse as sp

from tests.graphs import planted
from whichnode import InputError
from whichnode.simulate import load_case

GRAPH, TRUTH = planted(n=30)
TEST = np.arange(20, 30)


def assert_planted(case):
    assert (case.graph.adjacency != GRAPH.adjacency).nnz == 0
    assert np.allclose(case.graph.features, GRAPH.features, atol=1e-6)
    assert case.truth.tolist() == TRUTH.tolist()
    assert (case.pool.tolist(), case.test.tolist()) == (list(range(20)), TEST.tolist())


def test_cora_by_name_is_cora_from_its_file(data_folder, tmp_path):
    (tmp_path / "Cora").mkdir()
    (tmp_path / "Cora/raw").symlink_to(data_folder / "raw/planetoid_cora")
    named, filed = load_case("Cora", tmp_path), load_case(data_folder / "cora.npz")
    assert (named.graph.n_edges, len(named.pool), len(named.test)) == (5278, 1708, 1000)
    assert (named.graph.adjacency != filed.graph.adjacency).nnz == 0
    assert np.array_equal(named.test, filed.test)
    assert len(set(zip(named.truth, filed.truth, strict=True))) == 7


def test_reddit_is_read_from_its_raw_layout(tmp_path):
    raw = tmp_path / "Reddit/raw"
    raw.mkdir(parents=True)
    np.savez(
        raw / "reddit_data.npz", feature=GRAPH.features, label=TRUTH, node_types=np.repeat([1, 2, 3], 10)
    )
    sp.save_npz(raw / "reddit_graph.npz", GRAPH.adjacency.tocoo())
    assert_planted(load_case("reddit", tmp_path))


def test_arxiv_is_read_from_its_raw_layout_without_asking_for_ogbs_newest_version(tmp_path):
    edges = np.transpose(sp.triu(GRAPH.adjacency).nonzero())
    whole = {"edge": edges, "num-node-list": [30], "num-edge-list": [len(edges)], "node-label": TRUTH}
    tables = {f"raw/{name}": rows for name, rows in (whole | {"node_year": TRUTH}).items()}
    tables |= {"split/time/train": range(10), "split/time/valid": range(10, 20), "split/time/test": TEST}
    root = tmp_path / "ogbn_arxiv"
    for name, rows in tables.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(root / f"{name}.csv.gz", rows, "%d", ",")
    np.savetxt(root / "raw/node-feat.csv.gz", GRAPH.features, delimiter=",")
    (root / "RELEASE_v1.txt").touch()
    assert_planted(load_case("ogbn-arxiv", tmp_path))
    assert sys.modules["ogb.version"].check_outdated is None


def test_a_failed_download_names_the_remedy(tmp_path, monkeypatch):
    def offline(dataset):
        raise OSError("no network")

    monkeypatch.setattr("torch_geometric.datasets.Planetoid.download", offline)
    with pytest.raises(InputError, match=r"no network.*--downloads"):
        load_case("pubmed", tmp_path)


def test_without_the_extra_the_message_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch_geometric.datasets", None)
    with pytest.raises(InputError, match=r'pip install "\.\[gnn\]"'):
        load_case("cora", tmp_path)
