"""A fingerprint of the code behind a run, so that an edit makes the run stale."""

import ast
import inspect
import io
import pickle
import sys
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import joblib

from whichnode.simulate.options import model_named, strategy_named


class Code:
    """Reads each package once, so each sweep needs a new one."""

    def __init__(self) -> None:
        self._plug_ins = entry_points()
        self._imports, self._package = cache(_imports), cache(_package_hash)

    def fingerprint(self, strategy: Any, model: Any, oracle: Any) -> str:
        """Covers the packages that define the three, and those that their modules import.

        Of the running script it covers only the classes and functions in use, so that adding seeds or
        strategies there repeats no run.
        """
        chooser = strategy_named(strategy)
        model = getattr(chooser, "model", None) if model is None else model
        makers = self._makers("whichnode.strategies", strategy) + self._makers("whichnode.models", model)
        definitions = _definitions([chooser, model_named(model), oracle, makers])
        modules = {each.__module__ for each in definitions}
        modules = modules.union(*map(self._imports, modules))
        packages = {name.partition(".")[0] for name in modules} - {"__main__", *sys.stdlib_module_names}
        script = [inspect.getsource(each) for each in definitions if each.__module__ == "__main__"]
        return str(joblib.hash([sorted(script), sorted(map(self._package, {*packages, "whichnode"}))]))

    def _makers(self, group: str, text: Any) -> list[Any]:
        """A plug-in's function may hand back an object of another package."""
        name = text.partition(":")[0] if isinstance(text, str) else ""
        return [point.load() for point in self._plug_ins.select(group=group, name=name)]


def _definitions(things: Any) -> set[Any]:
    """The classes and functions that pickling meets, those of a pipeline's steps included."""
    found = set()

    class Survey(pickle.Pickler):
        def persistent_id(self, thing: Any) -> None:
            if inspect.isclass(thing) or inspect.isfunction(thing):
                found.add(thing)

    Survey(io.BytesIO()).dump(things)
    return found


def _imports(module: str) -> set[str]:
    try:
        tree = ast.parse(inspect.getsource(sys.modules[module]))
    except (OSError, TypeError):  # compiled, or typed at a prompt
        return set()
    names = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return names


def _package_hash(name: str) -> str:
    if (spec := find_spec(name)) is None:
        return ""
    folders = spec.submodule_search_locations or ()
    files = [file for folder in folders for file in Path(folder).rglob("*.py")] or [Path(spec.origin or "")]
    return str(joblib.hash([file.read_bytes() for file in sorted(files) if file.is_file()]))
