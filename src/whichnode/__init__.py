"""Active learning on graphs: which nodes to label, labels for the rest, and how far to trust them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from whichnode.assess import Assessment, draw_audit, draw_by_score
    from whichnode.errors import InputError
    from whichnode.graph import Graph
    from whichnode.graph.cluster import on_cluster
    from whichnode.io import read_graph
    from whichnode.learner import Learner
    from whichnode.notices import Notice
    from whichnode.prediction import Prediction
    from whichnode.project import Project

__version__ = "0.2.0"
__all__ = [
    "Assessment",
    "Graph",
    "InputError",
    "Learner",
    "Notice",
    "Prediction",
    "Project",
    "draw_audit",
    "draw_by_score",
    "on_cluster",
    "read_graph",
]

# Names load on first use, so that each command imports only what it needs.
_HOMES = {
    "Assessment": "assess",
    "Graph": "graph",
    "InputError": "errors",
    "Learner": "learner",
    "Notice": "notices",
    "Prediction": "prediction",
    "Project": "project",
    "draw_audit": "assess",
    "draw_by_score": "assess",
    "on_cluster": "graph.cluster",
    "read_graph": "io",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'whichnode' has no attribute {name!r}")
    return getattr(import_module(f"whichnode.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
