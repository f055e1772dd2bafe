"""Progress of long work, on standard error. Quick work shows nothing."""

import sys
import time
from collections.abc import Collection, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 2.0


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the steps, and report how far they have come once they have taken a while."""
    if total is None and isinstance(steps, Collection):
        total = len(steps)
    terminal = sys.stderr.isatty()
    due, shown = time.monotonic() + QUIET_SECONDS, False
    for done, step in enumerate(steps, start=1):
        yield step
        if time.monotonic() >= due:
            line = f"{description}: {done:,}" + (f" of {total:,}" if total else "")
            print(line, end="\r" if terminal else "\n", file=sys.stderr, flush=True)
            due, shown = time.monotonic() + (0.2 if terminal else 10), True
    if shown and terminal:
        print("\033[K", end="", file=sys.stderr, flush=True)
