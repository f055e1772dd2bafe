import csv
import io
import shlex
import shutil
from typing import NamedTuple

import pytest

from whichnode.cli import main


class Result(NamedTuple):
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def ids(self):
        return [row["id"] for row in self.rows]


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command line in an empty folder. With `fails`, it must end in one message, which is its `err`."""
    monkeypatch.chdir(tmp_path)

    def run(line, fails=False):
        with pytest.raises(SystemExit) as ending:
            main(shlex.split(line))
        out, err = capsys.readouterr()
        code = ending.value.code
        assert bool(code) == fails, (code, err)
        return Result(out, code if isinstance(code, str) else err)

    return run


@pytest.fixture(scope="session")
def fresh_shop(tmp_path_factory):
    home = tmp_path_factory.mktemp("shop")
    for line in (f"example {home}", f"init {home}/shop --edges {home}/edges.csv --nodes {home}/nodes.csv"):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(line.split())
    return home


@pytest.fixture
def shop(fresh_shop, tmp_path):
    """The example's files and a new project "shop" of them, in the test's folder. Gives the truth."""
    shutil.copytree(fresh_shop, tmp_path, dirs_exist_ok=True)
    return dict(list(csv.reader((tmp_path / "truth.csv").read_text().splitlines()))[1:])
