import bz2
import gzip
import lzma
import re
import tracemalloc
from pathlib import Path

import pandas as pd
import pytest
import scipy.sparse as sp

from whichnode import InputError
from whichnode.io import files, limits, read_graph
from whichnode.io.answers import read_answers
from whichnode.io.formats import delimited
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


@pytest.mark.parametrize("packing", [gzip, bz2, lzma])
def test_a_file_that_unpacks_to_20_gib_is_refused_from_its_start(write, monkeypatch, packing):
    monkeypatch.setattr(files, "_SMALL", 2**20)
    rows = b"".join(b"%d,b\n" % at for at in range(1000)).ljust(2**24, b"\n")
    suffix = {gzip: "gz", bz2: "bz2", lzma: "xz"}[packing]
    path = write(f"e.csv.{suffix}", packing.compress(rows) * 1280)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=r"would unpack to about .* the limit is 10 GB|GiB of memory"):
            read_graph(path)
        assert tracemalloc.get_traced_memory()[1] < 2**28
    finally:
        tracemalloc.stop()


def test_a_file_that_unpacks_past_memory_is_refused_on_the_way(write, monkeypatch):
    monkeypatch.setattr(files, "_SMALL", 2**20)
    monkeypatch.setattr(limits, "memory", lambda: 2**25)
    with pytest.raises(InputError, match="GiB of memory"):
        read_graph(write("e.csv.gz", gzip.compress(b"a,b\n" * 2**23, 1)))


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    pd.DataFrame({"id": range(1000)}).to_excel(tmp_path / "n.xlsx")
    monkeypatch.setitem(LIMITS, "bytes once unpacked", 2 * (tmp_path / "n.xlsx").stat().st_size)
    with pytest.raises(InputError, match="would unpack"):
        read_graph(nodes=tmp_path / "n.xlsx")


def nested(opening, middle, closing, depth):
    return "".join(opening.replace("#", str(at)) for at in range(depth)) + middle + closing * depth


GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><graph>%s</graph></graphml>'
GEXF = '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2"><graph><nodes>%s</nodes></graph></gexf>'
DEEP = {
    "edges.graphml": (GRAPHML, '<node id="#" yfiles.foldertype="group"><graph>', "", "</graph></node>"),
    "edges.gexf": (GEXF, '<node id="#"><nodes>', "", "</nodes></node>"),
    "nodes.json": ('[{"id": "a", "p": %s}]', '{"p":', "1", "}"),
    "nodes.jsonl": ('{"id": "a", "p": %s}', "[", "1", "]"),
    "nodes.csv": ("id,p\na,%s\n", "[", "1", "]"),
    "features.json": ('{"a": %s}', '{"p":', "1", "}"),
}


@pytest.mark.parametrize("name", DEEP)
@pytest.mark.parametrize("depth", [100, 900, 990, 2000, 100_000])
def test_deep_nesting_is_read_or_gets_one_message(write, name, depth):
    frame, *parts = DEEP[name]
    path = write(name, frame % nested(*parts, depth))
    try:
        assert read_graph(**{path.stem: path}).n_nodes in (1, depth)
    except InputError as error:
        assert re.search(f"{name}(:| is nested)", str(error)) and len(str(error)) < 1000


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs/input.md").read_text(encoding="utf-8")
    for what, limit in LIMITS.items():
        assert f"| {what.capitalize()} | {limit:,} |" in manual
