import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from whichnode import InputError
from whichnode.simulate import summarise, write_report

LUCK = [-0.05, 0.0, 0.05]


def table(graph="g", good="good"):
    """Three seeds whose luck is far wider than the gap between the strategies."""
    curves = {"random": [0.5, 0.6, 0.7], good: [0.6, 0.8, 0.82], "bad": [0.4, 0.5, 0.6]}
    return pd.DataFrame(
        {"graph": graph, "strategy": strategy, "model": "sgc", "oracle": "exact", "seed": seed}
        | dict.fromkeys(["budget", "questions", "labels"], 10 * (step + 1))
        | dict.fromkeys(["accuracy", "macro_f1"], score + luck * (1.1 if strategy == good else 1))
        | {"seconds": [9, 0.02, 0.01][seed]}
        for strategy, curve in curves.items()
        for seed, luck in enumerate(LUCK)
        for step, score in enumerate(curve)
    )


def test_the_summary_ranks_pairs_and_finds_the_crossing():
    good, random, bad = summarise(table()).to_dict("records")
    assert [line["strategy"] for line in (good, random, bad)] == ["good", "random", "bad"]
    low, high = ttest_rel(0.82 + 1.1 * np.array(LUCK), 0.7 + np.array(LUCK)).confidence_interval()
    assert (good["gain"] - good["gain_interval"], good["gain"] + good["gain_interval"]) == pytest.approx(
        (low, high)
    )
    assert (good["to_match"], random["to_match"]) == pytest.approx((15, 30))
    assert np.isnan(bad["to_match"])
    assert good["seconds"] == 0.02


def test_a_method_is_set_against_the_baseline_with_its_own_model():
    other = table().assign(model="gcn", accuracy=lambda rows: rows["accuracy"] - 0.3)
    good = summarise(pd.concat([table(), other]), "bad").query("strategy == 'good'")
    assert good["baseline"].tolist() == ["bad + sgc", "bad + gcn"]
    assert good["gain"].tolist() == pytest.approx([0.22, 0.22])
    with pytest.raises(InputError, match="not among"):
        summarise(table(), "margin")


def test_the_report_holds_curves_and_figures_and_fetches_nothing(tmp_path):
    write_report(table(), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.count("<svg") == 2
    assert page.count('id="band-') == page.count('id="line-') == 6
    assert "It needs 15 to match random + sgc." in page
    assert all(text in page for text in ("82.0", "+12.0", "not reached", "20 ms"))
    assert not re.search(r'<script|<link|src=|href="[^#]|url\([^#]', page)


def test_users_names_stay_text(tmp_path):
    write_report(table("<script>$x$", '"><img $y {}'), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert "<img" not in page
    assert "&lt;script&gt;$x$" in page


def test_one_seed_and_a_regression_beside_classes_report_no_nan(tmp_path):
    regression = table("r").rename(columns={"accuracy": "r2", "macro_f1": "rmse"})
    write_report(pd.concat([table(), regression]).query("seed == 1"), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "an R² of 0.820" in page
    assert not re.search(r"\bnan\b", page)
