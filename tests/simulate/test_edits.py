"""A sweep repeats the runs whose code was edited, and no others."""

import subprocess
import sys

import pytest

PLUG_IN = """
from my_rules import STEP

class Every:
    model = "mine"
    def select(self, round, size):
        return round.pool.nodes[::STEP][:size]
"""
MODEL = """
from whichnode.models import MODELS

def make():
    return MODELS.create("sgc")
"""
SCRIPT = """
import numpy as np
from whichnode import Graph
from whichnode.simulate import Case, sweep
from whichnode.simulate.job import Job

class Last:
    def select(self, round, size):
        return round.pool.nodes[-size:]

def announced(job, case, run=Job.run):
    print("last" if isinstance(job.strategy, Last) else job.strategy)
    return run(job, case)

Job.run = announced
case = Case.labelled("path", Graph(np.eye(60, k=1)), {node: node // 30 for node in range(60)})
sweep(case, ["every", "random", Last()], seeds=1, checkpoints=[6], jobs=1, folder="runs")
"""


@pytest.fixture
def files(tmp_path):
    (info := tmp_path / "my_plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: my-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[whichnode.strategies]\nevery = my_plugin:Every\n[whichnode.models]\nmine = my_model:make\n"
    )
    sources = {"my_plugin": PLUG_IN, "my_rules": "STEP = 2\n", "my_model": MODEL, "script": SCRIPT}
    for name, source in sources.items():
        (tmp_path / f"{name}.py").write_text(source)
    return tmp_path


def test_an_edit_repeats_the_runs_that_it_could_change(files):
    def runs_after(name, old, new):
        (files / name).write_text((files / name).read_text().replace(old, new))
        command = [sys.executable, "-B", "script.py"]
        return subprocess.check_output(command, cwd=files, text=True).split()

    assert runs_after("script.py", "", "") == ["every", "random", "last"]
    assert runs_after("script.py", "import numpy", "# A comment.\nimport numpy") == []
    assert runs_after("my_plugin.py", "[::STEP]", "[1::STEP]") == ["every"]
    assert runs_after("my_rules.py", "2", "3") == ["every"]
    assert runs_after("my_model.py", "sgc", "bayes") == ["every"]
    assert runs_after("script.py", "[-size:]", "[:size]") == ["last"]
