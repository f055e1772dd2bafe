"""Names with options, as in "geem:sample=20", and what a simulation tells a strategy about itself."""

import json
from inspect import signature
from typing import Any

from whichnode.errors import InputError
from whichnode.models import MODELS
from whichnode.models.registry import Registry
from whichnode.strategies import STRATEGIES

FIND = "find"  # stands among the strategies for asking with `find`


def strategy_named(name: Any, **offers: Any) -> Any:
    """The strategy, given those `offers` that it takes and its name does not set. Objects pass through."""
    return _named(STRATEGIES, "doctor-plus" if name == FIND else name, offers)


def model_named(name: Any) -> Any:
    return _named(MODELS, name, {})


def _named(registry: Registry[Any], text: Any, offers: dict[str, Any]) -> Any:
    if not isinstance(text, str):
        return text
    name, *settings = text.split(":")
    if not all("=" in setting for setting in settings):
        raise InputError(f"In {text!r}, write each option as :name=value.")
    options = {key: _value(value) for key, value in (setting.split("=", 1) for setting in settings)}
    taken = signature(type(registry.create(name, **options))).parameters
    return registry.create(name, **{key: value for key, value in offers.items() if key in taken} | options)


def _value(text: str) -> Any:
    try:
        return json.loads({"none": "null"}.get(text.lower(), text.lower()))
    except ValueError:
        return text
