import itertools

import pytest

from tests.graphs import planted
from whichnode import Project


@pytest.fixture
def make_project(tmp_path):
    """Projects on a graph of 120 nodes n0, n1, …, whose true classes go round shop, bot, news."""
    numbers, made = itertools.count(), []

    def make(graph=None, known=0, **options):
        ids = [f"n{number}" for number in range(120)]
        graph = graph or planted(ids=ids, columns={"title": [f"Title of {node}" for node in ids]})[0]
        if options.get("task") != "regression":
            options = {"classes": ["shop", "bot", "news"]} | options
            options["labels"] = {ids[at]: options["classes"][at % 3] for at in range(known)}
        made.append(Project.create(tmp_path / f"project{next(numbers)}", graph, who="owner", **options))
        return made[-1]

    yield make
    for project in made:
        project.close()
