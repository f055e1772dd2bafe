"""Models label the rest of the graph from the answers in hand."""

from typing import Any, cast

from whichnode.errors import InputError
from whichnode.models.base import Fit, Model, RegressionFit, Regressor, Table
from whichnode.models.registry import Registry
from whichnode.tasks import Labels

MODELS: Registry[Model] = Registry(
    "model",
    "whichnode.models",
    {
        "bayes": "bayes:Bayes",
        "sgc": "sgc:SGC",
        "gcn": "gnn.backbones:GCN",
        "appnp": "gnn.backbones:APPNP",
        "graphsage": "gnn.backbones:GraphSAGE",
    },
)


def as_model(given: Any) -> Model:
    """The model that a name, a scikit-learn classifier, a PyTorch module or a model stands for."""
    if isinstance(given, str):
        return MODELS.create(given)
    if isinstance(given, type):
        raise InputError(f"The model is the class {given.__name__}. Give an instance: {given.__name__}().")
    if hasattr(given, "named_parameters") and hasattr(given, "forward"):
        from whichnode.models.gnn.module import Module

        return Module(given)
    if hasattr(given, "fit") and (hasattr(given, "predict") or hasattr(given, "transform")):
        from whichnode.models.estimator import Estimator

        return Estimator(given)
    if not isinstance(given, Model | Regressor):
        raise InputError(
            f"{given!r} is no model. Give a scikit-learn classifier, a PyTorch Geometric module, an object "
            f"with fit(graph, labels, seed), or one of: {', '.join(MODELS.names())}."
        )
    return cast(Model, given)


__all__ = ["MODELS", "Fit", "Labels", "Model", "RegressionFit", "Regressor", "Table", "as_model"]
