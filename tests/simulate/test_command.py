import io

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from tests.graphs import planted
from whichnode.cli import main

GRAPH, TRUTH = planted()


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Text ids and classes, with a fifth of the labels unknown."""
    monkeypatch.chdir(tmp_path)
    ids = np.array([f"00{at}" for at in range(120)])
    sources, targets = sp.triu(GRAPH.adjacency).nonzero()
    pd.DataFrame({"source": ids[sources], "target": ids[targets]}).to_csv("edges.csv", index=False)
    kinds = np.where(np.arange(120) < 100, np.array(["shop", "bot", "agency"])[TRUTH], "")
    nodes = pd.DataFrame({"id": ids, "kind": kinds, "price": TRUTH + np.linspace(0, 0.3, 120)})
    nodes.to_csv("=accounts.csv", index=False)
    return ["simulate", "--edges", "edges.csv", "--nodes", "=accounts.csv", "--seeds", "2", "-j", "1"]


def simulate(capsys, *arguments):
    with pytest.raises(SystemExit) as leaving:
        main(list(arguments))
    assert leaving.value.code == 0
    printed = capsys.readouterr()
    return pd.read_csv(io.StringIO(printed.out)), printed.err


def test_own_files_give_a_table_and_a_report_and_a_second_command_adds_to_them(files, capsys, tmp_path):
    files += ["--label-column", "kind", "--checkpoints", "2c, 20", "-m", "sgc"]
    table, notes = simulate(capsys, *files, "-s", "margin,random")
    assert len(table) == 2 * 2 * 2
    assert set(table["questions"]) == {6, 20}
    assert set(table["graph"]) == {"=accounts"}
    assert "Accuracy" in notes
    saved = pd.read_csv("simulation/results.csv")
    assert set(saved["graph"]) == {"'=accounts"}
    assert saved["accuracy"].equals(table["accuracy"])
    assert "margin" in (tmp_path / "simulation/report.html").read_text("utf-8")
    more, notes = simulate(capsys, *files, "-s", "margin,random", "-s", "geem:sample=5")
    assert "4 of 6 runs are done" in notes
    assert more[:8].equals(table)


def test_regression_on_a_column_of_numbers(files, capsys):
    table, _ = simulate(capsys, *files, "--label-column", "price", "--task", "regression", "--budget", "30")
    assert table.query("questions == 30")["r2"].min() > 0.5


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--label-column", "knd"], "knd"),
        (["--label-column", "price"], "regression"),
        (["--label-column", "kind", "--baseline", "margin"], "not among"),
        (["--label-column", "kind", "--oracle", "human"], "no oracle"),
    ],
)
def test_a_mistake_writes_nothing(files, more, message, tmp_path):
    with pytest.raises(SystemExit, match=message):
        main(files + more)
    assert not (tmp_path / "simulation").exists()


def test_the_python_example_in_the_docs_runs(tmp_path, monkeypatch, request):
    page = (request.config.rootpath / "docs/simulate.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(page.split("```python")[1].split("```")[0], {})
    assert "forest" in (tmp_path / "karate.html").read_text("utf-8")
