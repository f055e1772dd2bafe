"""The plug-in in docs/extending.md, installed as its page says."""

import re
import tomllib
from pathlib import Path

from tests.graphs import planted
from whichnode import Learner
from whichnode.models import MODELS
from whichnode.strategies import STRATEGIES

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_example_is_found_by_name_and_works(tmp_path, monkeypatch):
    (tmp_path / "my_plugin.py").write_text(blocks("extending.md", "python")[0])
    groups = tomllib.loads(blocks("extending.md", "toml")[0])["project"]["entry-points"]
    (info := tmp_path / "my_plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "".join(
            f"[{group}]\n{name} = {to}\n" for group, points in groups.items() for name, to in points.items()
        )
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert (STRATEGIES.names()[-1], MODELS.names()[-1]) == ("doubtful-hubs", "vote")
    graph, truth = planted()
    learner = Learner(graph, "doubtful-hubs", "vote")
    for _ in range(6):
        learner.tell({node: truth[node] for node in learner.ask(5)})
    assert (learner.predict().labels == truth).mean() > 0.75


def test_the_examples_of_the_strategies_page_run():
    graph, truth = planted()
    names = {"graph": graph, "is_of_class": lambda node, guess: guess == "abc"[truth[node]]}
    for block in blocks("strategies.md", "python"):
        exec(block, names)
    assert len(names["learner"].ask(2)) == 2
