import gzip
from pathlib import Path

import pandas as pd
import pytest
import scipy.sparse as sp

from whichnode import InputError
from whichnode.io import delimited, files, limits, read_graph
from whichnode.io.answers import read_answers
from whichnode.io.limits import LIMITS

NODES = "id,p,kind\na,1,x\nb,2,y\nc,3,z\n"


@pytest.mark.parametrize("what", ["nodes", "edges", "columns", "classes"])
def test_input_is_taken_up_to_a_limit_and_refused_past_it(write, monkeypatch, what):
    paths = write("e.csv", "source,target\na,b\nb,c\nc,a\n"), write("n.csv", NODES)
    monkeypatch.setitem(LIMITS, what, 3)
    assert read_graph(*paths, label_column="kind").n_nodes == 3
    monkeypatch.setitem(LIMITS, what, 2)
    with pytest.raises(InputError, match=f"has 3 {what}, and the limit is 2"):
        read_graph(*paths, label_column="kind")


@pytest.mark.parametrize("small", [0, 10**7])
def test_a_huge_cell_is_refused_in_every_format(write, tmp_path, monkeypatch, small):
    monkeypatch.setattr(delimited, "SMALL_BYTES", small)
    huge = "x" * (LIMITS["characters in a cell"] + 1)
    frame = pd.DataFrame({"id": ["a", "b"], "text": ["y", huge]})
    frame.to_parquet(tmp_path / "n.parquet")
    for path in (
        write("n.csv", frame.to_csv(index=False)),
        write("n.jsonl", frame.to_json(orient="records", lines=True)),
        tmp_path / "n.parquet",
    ):
        with pytest.raises(InputError, match=r"(line|row) [23].*1,000,000"):
            read_graph(nodes=path)


def test_a_sparse_matrix_of_mostly_empty_columns_loses_them():
    wide = sp.csr_array(([1, 2, 3], ([0, 1, 1], [5, 5, 999_999])), shape=(2, 1_000_000))
    assert read_graph(features=wide).features.toarray().tolist() == [[1, 0], [2, 3]]
    with pytest.raises(InputError, match="feature columns"):
        read_graph(features=sp.csr_array((2, 10**12)))


def test_a_sheet_of_too_many_classes_is_refused(write):
    with pytest.raises(InputError, match="1,001 classes"):
        read_answers(write("a.csv", "id,label\n" + "".join(f"n{at},c{at}\n" for at in range(1001))))


def test_a_file_that_unpacks_past_memory_is_refused_on_the_way(write, monkeypatch):
    for module in (limits, files):
        monkeypatch.setattr(module, "memory", lambda: 2**25)
    with pytest.raises(InputError, match="GiB of memory"):
        read_graph(write("e.csv.gz", gzip.compress(b"a,b\n" * 2**23, 1)))


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs/input.md").read_text(encoding="utf-8")
    for what, limit in LIMITS.items():
        assert f"| {what.capitalize()} | {limit:,} |" in manual
