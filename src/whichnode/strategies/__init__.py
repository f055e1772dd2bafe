"""Strategies choose which nodes to ask about. One method a file."""

from whichnode.errors import InputError
from whichnode.models.registry import Registry
from whichnode.strategies.base import Pool, Round, Strategy

STRATEGIES: Registry[Strategy] = Registry(
    "strategy",
    "whichnode.strategies",
    {
        "doctor-plus": "doctor_plus:DoctorPlus",
        "doctor": "doctor:Doctor",
        "random": "random:Random",
        "degree": "centrality:Degree",
        "pagerank": "centrality:PageRank",
        "entropy": "uncertainty:Entropy",
        "margin": "uncertainty:Margin",
        "age": "age:AGE",
        "anrmab": "anrmab:ANRMAB",
        "alg": "alg:ALG",
        "grain": "grain:Grain",
        "rim": "rim:RIM",
        "igp": "igp:IGP",
        "featprop": "featprop:FeatProp",
        "graphpart": "graphpart:GraphPart",
        "geem": "geem:GEEM",
        "model-change": "model_change:ModelChange",
        "vopt": "vopt:VOpt",
    },
)


def as_strategy(given: str | Strategy) -> Strategy:
    """The strategy that a name or an object stands for."""
    strategy = STRATEGIES.create(given) if isinstance(given, str) else given
    if isinstance(strategy, type) or not isinstance(strategy, Strategy):
        raise InputError(
            f"{given!r} is no strategy. Give an instance with select(round, size), "
            f"or one of: {', '.join(STRATEGIES.names())}."
        )
    return strategy


__all__ = ["STRATEGIES", "Pool", "Round", "Strategy", "as_strategy"]
