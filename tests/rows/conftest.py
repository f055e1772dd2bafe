import io
import shutil
from typing import Any, NamedTuple

import pandas as pd
import pytest

from tests.cli.conftest import run  # noqa: F401
from whichnode import Project, read_graph
from whichnode.examples import market

LATE = 30  # of the market's products


class Market(NamedTuple):
    folder: Any
    nodes: Any
    edges: dict
    truth: dict

    @property
    def rows(self):
        return {"nodes": self.nodes, "edges": self.edges}


@pytest.fixture(scope="session")
def split_market(tmp_path_factory):
    """A project of the generated shop with 100 answers, and the rows of its last products, which it lacks."""
    home, files = tmp_path_factory.mktemp("market"), market.files()
    tables = {
        name: pd.read_csv(io.StringIO(text), dtype=str) for name, text in files.items() if ".csv" in name
    }
    truth, late = dict(tables.pop("truth.csv").to_numpy()), {}
    for name, table in tables.items():
        is_late = table.isin([*truth][-LATE:]).any(axis=1)
        table[~is_late].to_csv(home / name, index=False)
        late[name] = table[is_late].reset_index(drop=True)
    (home / "graph.toml").write_text(files["graph.toml"], "utf-8")
    labels = dict([*truth.items()][:100])
    Project.create(home / "project", read_graph(schema=home / "graph.toml"), labels=labels).close()
    return Market(home, late.pop("products.csv"), [*late.values()], truth)


@pytest.fixture
def shop(split_market, tmp_path):
    shutil.copytree(split_market.folder, tmp_path, dirs_exist_ok=True)
    return split_market._replace(folder=tmp_path / "project")


@pytest.fixture
def project(shop):
    with Project(shop.folder) as project:
        yield project
