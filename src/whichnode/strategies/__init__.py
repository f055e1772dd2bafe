"""Strategies choose which nodes to ask about. One method a file."""

from whichnode.models.registry import Registry
from whichnode.strategies.base import Pool, Round, Strategy

STRATEGIES: Registry[Strategy] = Registry(
    "strategy",
    "whichnode.strategies",
    {
        "doctor-plus": "doctor_plus:DoctorPlus",
        "random": "random:Random",
    },
)

__all__ = ["STRATEGIES", "Pool", "Round", "Strategy"]
