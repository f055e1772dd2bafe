import pytest

from tests.graphs import planted
from whichnode import Project

IDS = [f"n{number}" for number in range(120)]


@pytest.fixture(scope="session")
def graph():
    return planted(ids=IDS)[0]


@pytest.fixture(scope="session")
def truth():
    return {node: "abc"[number] for node, number in zip(IDS, planted()[1], strict=True)}


@pytest.fixture
def project(tmp_path, graph):
    with Project.create(tmp_path / "project", graph, who="ann") as project:
        yield project
