"""What only a process of its own can show."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

from tests.graphs import ring
from whichnode import Project

HEAVY = {
    "sklearn",
    "pandas",
    "rich",
    "duckdb",
    "pyarrow",
    "matplotlib",
    "torch",
    "fastapi",
    "networkx",
}
LIST_MODULES = """
import atexit, sys
atexit.register(lambda: open("modules.txt", "w").write(" ".join(sys.modules)))
from whichnode.cli import main
main()
"""


def python(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], text=True, **{"capture_output": True} | options)


@pytest.mark.parametrize(
    "line", ["ask shop", "tell shop answers.csv", "status shop", "audit shop", "predict shop"]
)
def test_the_everyday_commands_import_nothing_heavy(run, shop, line):
    project = Project("shop")
    project.tell({node: shop[node] for node in project.ask(30) + project.audit(30)})
    Path("answers.csv").write_text("id,label\nP0001,garden\nP0002,pets\n")
    python("-c", LIST_MODULES, *line.split(), check=True)
    modules = set(Path("modules.txt").read_text().split())
    assert "numpy" in modules and not modules & HEAVY
    assert "status" in line or "scipy.special" not in modules  # a third of what NumPy and SciPy take to load


def test_fitted_sources_come_from_the_cache_without_scikit_learn(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x = np.random.default_rng(0).normal(size=(600, 40))
    project = Project.create("table", ring(600, features=x, ids=map(str, range(600))))
    project.tell({str(node): "ab"[int(x[node, 0] > 0)] for node in range(300)})
    assert "trees" in project.status()["relies_on"]
    Path("answers.csv").write_text("id,label\n500,a\n")
    for line in "tell table answers.csv", "ask table", "status table":
        output = python("-c", LIST_MODULES, *line.split(), check=True).stdout
        assert not set(Path("modules.txt").read_text().split()) & HEAVY
    assert "boosted trees" in output


def test_a_batch_can_be_piped_back(run, shop):
    batch = python("-m", "whichnode", "ask", "shop", "-n", "4", check=True).stdout
    python("-m", "whichnode", "tell", "shop", "-", input=batch.replace(",,", ",garden,"), check=True)
    assert Project("shop").class_counts() == {"garden": 4}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("command", ["ask", "predict"])
def test_output_to_a_full_disk_ends_in_one_message(run, shop, command, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        done = python(
            "-m", "whichnode", command, "shop", capture_output=False, stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 1 and done.stderr == "Error: No space left on device.\n"


def test_a_built_wheel_runs_outside_the_checkout(tmp_path):
    root = Path(__file__).parents[2]
    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, root, check=True)
    (wheel,) = tmp_path.glob("*.whl")
    python(
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-compile",
        "--target",
        tmp_path / "site",
        wheel,
        check=True,
    )
    # With -S the editable install is not seen, while the dependencies beside it are.
    paths = [tmp_path / "site", sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    outside = {
        "cwd": tmp_path,
        "env": os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))},
        "check": True,
    }
    assert python("-S", "-c", "import whichnode; print(whichnode.__file__)", **outside).stdout.startswith(
        str(tmp_path)
    )
    for line in ("example data", "init p --edges data/edges.csv --nodes data/nodes.csv", "ask p -n 3"):
        done = python("-S", tmp_path / "site/bin/whichnode", *line.split(), **outside)
    assert len(done.stdout.splitlines()) == 4

    def contents(package):
        return {file.relative_to(package) for file in package.rglob("*.*") if "__pycache__" not in file.parts}

    assert contents(tmp_path / "site/whichnode") == contents(root / "src/whichnode")
