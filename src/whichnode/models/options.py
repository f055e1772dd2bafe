"""The checks that the options of models and strategies pass."""

import math
from numbers import Integral, Real
from typing import Any

from whichnode.errors import InputError


def check_choice(name: str, value: Any, *choices: str) -> None:
    if value not in choices:
        raise InputError(f"`{name}` must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_counts(**counts: Any) -> None:
    """Each is a whole number above zero, or None where that has a meaning."""
    for name, count in counts.items():
        if count is not None:
            check_option(name, count, 1, whole=True)


def check_option(name: str, value: Any, low: float, high: float = math.inf, *, whole: bool = False) -> None:
    if not isinstance(value, Integral if whole else Real) or not low <= float(value) <= high:
        span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"`{name}` must be a {'whole ' if whole else ''}number {span}, not {value!r}.")
