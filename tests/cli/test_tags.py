"""Tags from the command line."""

import json
from pathlib import Path

import pytest

from tests.graphs import tagged


@pytest.fixture
def truth(run):
    """Also writes films.csv, with the genres of the first 300 films and a column that gives one away."""
    graph, tags = tagged()
    truth = {f"f{at}": "|".join(each) or "none" for at, each in enumerate(tags)}
    rows = [
        f"{node},{','.join(map(str, row))},{int('a' in label.split('|'))},{label * (at < 300)}\n"
        for at, ((node, label), row) in enumerate(zip(truth.items(), graph.features, strict=True))
    ]
    Path("films.csv").write_text("id,w,x,v,z,is_a,genres\n" + "".join(rows))
    return truth


def test_a_project_from_a_label_column_to_its_predictions(run, truth):
    made = run("init films --nodes films.csv --label-column genres --task multilabel")
    assert "copy of the labels: 'is_a'" in made.err
    for command in "ask films -n 20", "audit films -n 30":
        Path("sheet.csv").write_text(
            "id,label\n" + "".join(f"{node},{truth[node]}\n" for node in run(command).ids)
        )
        run("tell films sheet.csv")
    facts, shown = json.loads(run("status films --json").out), run("status films").out
    assert sorted(facts["classes"]) == [*"abcd"] == sorted(facts["by_class"]) and facts["f1"]["low"] > 0.7
    assert "\nF1 " in shown and "members left" in shown
    rows = run("predict films --probabilities").rows
    assert sum(row["label"] == truth[row["id"]] for row in rows) > 0.8 * len(rows) and "p(d)" in rows[0]

    run("correct films f0 'a; b; c; d' --as bob")
    assert "f0" in run("suspects films").ids
    assert "f0 is a|b|c|d, as answered" in run("explain films f0").out
    assert "f0 = a|b|c|d" in run("undo films --as bob").err
    assert "0 labels for nodes that never had an answer" in run("update films --nodes films.csv").err


def test_simulate_scores_by_mean_average_precision(run, truth):
    line = "simulate --nodes films.csv --label-column genres --task multilabel --seeds 2 --budget 40 -j 1"
    done = run(line)
    assert float(done.rows[-1]["mean_average_precision"]) > 0.6 and "Micro-F1" in done.err
    assert "needs classes, one to a node" in run(f"{line} --oracle noisy", fails=True).err
