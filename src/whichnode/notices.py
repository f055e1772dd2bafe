"""Notices for people who call whichnode from Python."""

import sys
import warnings


class Notice(UserWarning):
    """Something was guessed, filled in, left out or cut short. The work went on."""


def notify(message: str) -> None:
    """Warn at the nearest line outside whichnode, however deep the call."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("whichnode."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, Notice, stacklevel=level)
