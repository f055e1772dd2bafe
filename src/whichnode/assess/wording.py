"""Figures as people read them. `status`, the report and notebooks all round them here."""

from collections.abc import Callable, Mapping
from typing import Any


def share(value: float) -> str:
    """Never rounded up to certainty."""
    return f"{min(value, 0.99):.0%}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.4g}"


def shown(label: Any) -> str:
    return f"{label:.6g}" if isinstance(label, float) else str(label)


def spelled(figure: Mapping[str, float], show: Callable[[float], str] = share) -> tuple[str, str]:
    """An `Estimate.interval` as its estimate, and "low to high"."""
    high = f"{figure['high']:.0%}" if show is share else show(figure["high"])
    return show(figure["estimate"]), f"{show(figure['low'])} to {high}"


# For each task's measure, its title and how its figures are shown.
MEASURES = {"accuracy": ("Accuracy", share), "f1": ("F1", share), "error": ("Mean error", amount)}
