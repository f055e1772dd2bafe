"""Names for strategies and models: the built-in ones, and those that other packages add."""

from importlib import import_module
from inspect import signature
from typing import Any, Generic, TypeVar, cast

from whichnode.errors import InputError

T = TypeVar("T")


class Registry(Generic[T]):
    """`package` holds the built-in classes, given as "module:Class", and names the entry-point group."""

    def __init__(self, kind: str, package: str, built_in: dict[str, str]) -> None:
        self._kind, self._package, self._built_in = kind, package, built_in

    def names(self) -> list[str]:
        return list(self._built_in | self._plug_ins())

    def create(self, name: str, **options: Any) -> T:
        if name in self._built_in:
            module, attribute = self._built_in[name].split(":")
            factory = getattr(import_module(f"{self._package}.{module}"), attribute)
        elif name in self._plug_ins():
            factory = self._plug_ins()[name].load()
        else:
            raise InputError(f"There is no {self._kind} {name!r}. Choose from: {', '.join(self.names())}.")
        try:
            signature(factory).bind(**options)
        except TypeError as error:
            known = ", ".join(signature(factory).parameters) or "none"
            raise InputError(f"The {self._kind} {name!r}: {error}. Its options: {known}.") from error
        return cast(T, factory(**options))

    def _plug_ins(self) -> dict[str, Any]:
        from importlib.metadata import entry_points  # slow to import, and built-in names don't need it

        return {point.name: point for point in entry_points(group=self._package)}
