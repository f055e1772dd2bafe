"""Simulating a search."""

import numpy as np
import pytest

from tests.graphs import planted, rare
from whichnode import InputError
from whichnode.simulate import Case, summarise, sweep, write_report


def test_finding_is_set_against_the_strategies_by_the_share_found(tmp_path):
    graph, truth = rare()
    case = Case("rare", graph, truth, np.arange(1500), np.arange(1500, 2000))
    table = sweep(case, find="1", seeds=2, batch=10, jobs=1)
    members = truth[:1500].sum()
    assert table["budget"].max() == members and (table["share_found"] == table["found"] / members).all()
    assert summarise(table)["strategy"].tolist() == ["find", "doctor-plus", "random"]
    write_report(table, tmp_path / "report.html")
    assert "share found after" in (tmp_path / "report.html").read_text("utf-8")


def test_finding_needs_a_class_of_the_graph():
    case = Case("planted", *planted(), np.arange(90), np.arange(90, 120))
    with pytest.raises(InputError, match="needs a class"):
        sweep(case, "find")
    with pytest.raises(InputError, match="no class 'fraud'"):
        sweep(case, find="fraud")
