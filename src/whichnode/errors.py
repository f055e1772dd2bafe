"""How whichnode tells of a user's mistake, and of something that they should know."""

import warnings
from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy, and nothing has changed."""


class Notice(UserWarning):
    """Something was guessed, filled in, left out or moved aside."""


def warn(notices: Iterable[str]) -> None:
    """Call it from the function that the user called, so that the warning points at their line."""
    for notice in notices:
        warnings.warn(notice, Notice, stacklevel=3)
