"""Models label the rest of the graph from the answers in hand."""

from whichnode.models.base import Fit, Labels, Model, RegressionFit, Regressor
from whichnode.models.registry import Registry

MODELS: Registry[Model] = Registry(
    "model",
    "whichnode.models",
    {
        "bayes": "bayes:Bayes",
        "sgc": "sgc:SGC",
    },
)

__all__ = ["MODELS", "Fit", "Labels", "Model", "RegressionFit", "Regressor"]
