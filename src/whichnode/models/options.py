"""The check that every numeric option of a model or a strategy passes."""

import math
from numbers import Integral, Real
from typing import Any

from whichnode.errors import InputError


def check_option(name: str, value: Any, low: float, high: float = math.inf, *, whole: bool = False) -> None:
    if not isinstance(value, Integral if whole else Real) or not low <= float(value) <= high:
        span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise InputError(f"`{name}` must be a {'whole ' if whole else ''}number {span}, not {value!r}.")
