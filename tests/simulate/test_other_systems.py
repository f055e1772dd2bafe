"""The rules for reading and simulating that differ on Windows and macOS, as far as Linux can show them."""

import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from tests.graphs import planted
from whichnode import InputError
from whichnode.io import read_graph
from whichnode.simulate import Case, sweep

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads the files that Linux lists as in use")


def case(**options):
    graph, truth = planted(**options)
    return Case.labelled("Planted: a/b?", graph, dict(enumerate(truth)))


def in_use(process):
    return [file.path for file in process.open_files() + process.memory_maps()]


def test_no_file_is_read_or_written_in_the_locales_encoding(tmp_path):
    rows = "".join(f"é{at},{'商店' if at % 2 else 'café'},{at % 5}\n" for at in range(60))
    (tmp_path / "nodes.csv").write_text("id,kind,größe\n" + rows, "utf-8")
    flags = ["-X", "warn_default_encoding", "-W", "always::EncodingWarning"]
    line = "simulate --nodes nodes.csv --label-column kind --seeds 1 --budget 6 -j 1"
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, *flags, "-m", "whichnode", *line.split()]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | ascii_locale, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert not re.search(rb"whichnode[/\\][\w/\\]+\.py:\d+: EncodingWarning", done.stderr)
    assert "±" in (tmp_path / "simulation/report.html").read_text("utf-8")


def test_runs_are_kept_under_names_that_every_file_system_takes_and_tells_apart(tmp_path):
    strategies = {"CON": "geem:sample=5", "con": "geem:sample=6", "a/b*": "random"}
    sweep(case(), strategies, oracles="noisy:0.9", seeds=1, checkpoints=[6], jobs=1, folder=tmp_path)
    names = [file.name for file in tmp_path.iterdir()]
    assert len(names) == 3 and all(re.fullmatch(r"[0-9a-f]{32}\.json", name) for name in names)


@linux_only
def test_a_run_is_closed_before_it_is_moved(tmp_path, monkeypatch):
    moved, replace = [], os.replace

    def watched(*paths):
        moved.append({*map(str, paths)} & {*in_use(psutil.Process())})
        replace(*paths)

    monkeypatch.setattr(os, "replace", watched)
    sweep(case(), "random", seeds=2, checkpoints=[6], jobs=1, folder=tmp_path)
    assert moved == [set(), set()]


class Unforked:
    """Picks at random, in a process that did not inherit the memory of the test's."""

    inherited = False

    def select(self, round, size):
        assert not Unforked.inherited
        return round.pool.sample(size, round.rng)


@linux_only
def test_workers_start_afresh_and_hold_no_deleted_file(monkeypatch):
    monkeypatch.setattr(Unforked, "inherited", True)
    large = case(features=3000)  # over a megabyte, so that joblib shares it through a mapped file
    assert len(sweep(large, Unforked(), "sgc", seeds=2, checkpoints=[6], jobs=2)) == 2
    held = [path for child in psutil.Process().children() for path in in_use(child)]
    shared = [path for path in held if "joblib_memmapping" in path]
    assert shared and all(Path(path).exists() for path in shared)


@linux_only
def test_reading_leaves_no_file_open_and_takes_extensions_in_any_case(tmp_path):
    (tmp_path / "E.CSV.GZ").write_bytes(gzip.compress(b"source,target\r\n0,1\r\n"))
    (tmp_path / "CUT.CSV.GZ").write_bytes(gzip.compress(b"source,target\r\n0,1\r\n")[:-9])
    with (tmp_path / "X.NPY").open("wb") as file:
        np.save(file, np.eye(2))
    graph = read_graph(tmp_path / "E.CSV.GZ", features=tmp_path / "X.NPY")
    with pytest.raises(InputError, match="cannot be read") as refusal:
        read_graph(tmp_path / "CUT.CSV.GZ")
    assert not [path for path in in_use(psutil.Process()) if path.startswith(str(tmp_path))], refusal
    assert (graph.n_edges, graph.n_features) == (1, 2)
