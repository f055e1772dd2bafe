"""Every kind of work, on a project that has fitted sources, hints and added rows all at once."""

import numpy as np
import pandas as pd
import pytest

from whichnode import Project, read_graph
from whichnode.views import sketch

N, OLD = 900, 840
RNG = np.random.default_rng(0)
NODES = pd.DataFrame(RNG.normal(size=(N, 4)), columns=[*"abcd"]).rename_axis("id").reset_index()
EDGES = pd.DataFrame(RNG.integers(N, size=(3 * N, 2)), columns=["source", "target"])
SHARP = (NODES.a * NODES.b > 0.4).to_numpy()  # so that trees earn their place
TRUTH = {
    "classification": np.where(SHARP, "rare", "usual").tolist(),
    "multilabel": [
        ["rare"] * bool(sharp) + ["big"] * bool(c > 0) for sharp, c in zip(SHARP, NODES.c, strict=True)
    ],
    "regression": (5.0 * SHARP + NODES.c / 5).tolist(),
}


@pytest.mark.parametrize(
    ("task", "directed"), [("classification", False), ("multilabel", True), ("regression", False)]
)
def test_all_of_it_works(tmp_path, monkeypatch, task, directed):
    monkeypatch.setattr(sketch, "LARGE", 100)
    truth, late = TRUTH[task], EDGES.max(axis=1) >= OLD
    graph = read_graph(EDGES[~late], NODES[:OLD], directed=directed)
    with Project.create(tmp_path / "p", graph, labels=dict(enumerate(truth[:300])), task=task) as project:
        project.hint({node: truth[node - 1] for node in range(300, 400)})
        project.add(nodes=NODES[OLD:], edges=EDGES[late])
        assert project.learner().default_fit().blend.shares
        for find in [None] if task == "regression" else [None, "rare"]:
            batch = [*project.ask(5, find=find), *project.audit(10, find=find), str(N - 1)]
            project.tell({node: truth[int(node)] for node in batch})
            assert len(project.hands().of("another", find)) == 5
            assert find is None or SHARP[[*map(int, project.ranking(find, 20))]].mean() > 0.5
        assert project.status()["added"]["nodes"] == N - OLD and project.explain([N - 2])[0]["influences"]
        assert len(project.predict().ids) == N and len(project.learner().worth_a_guess(3)) == 3
        newer = {"nodes": NODES[:1].assign(id="newer"), "edges": [{"source": "newer", "target": N - 1}]}
        assert project.score(**newer).ids == ["newer"]
        project.write_report(tmp_path / "report.html")
