"""Guesses from outside: rules, an older model, a language model. docs/hints.md has the method."""

from whichnode.sources.hints.given import Hinting, Hints

__all__ = ["Hinting", "Hints"]
