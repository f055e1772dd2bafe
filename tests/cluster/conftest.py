import pytest

from tests.cli.conftest import run  # noqa: F401
from whichnode.graph import edge_parts


@pytest.fixture(scope="session")
def dask(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "local_directory": tmp_path_factory.mktemp("d"),
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster:
        yield cluster


@pytest.fixture
def address(dask, monkeypatch):
    monkeypatch.setattr(edge_parts, "PART_EDGES", 3_000)
    return dask.scheduler_address
