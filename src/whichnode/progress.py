"""Progress of long work, on standard error. Quick work shows nothing."""

import sys
import time
from collections.abc import Collection, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 2.0
LOG_SECONDS = 10.0  # between two lines, where standard error is no terminal


def track(steps: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield the steps. Once they have taken a while, a terminal gets a bar, and a log a line now and then."""
    if total is None and isinstance(steps, Collection):
        total = len(steps)
    steps, due = iter(steps), time.monotonic() + QUIET_SECONDS
    for done, step in enumerate(steps, start=1):
        yield step
        if time.monotonic() < due:
            continue
        if sys.stderr.isatty():
            yield from _with_bar(steps, description, done, total)
            return
        print(f"{description}: {done:,}" + (f" of {total:,}" if total else ""), file=sys.stderr, flush=True)
        due = time.monotonic() + LOG_SECONDS


def _with_bar(steps: Iterator[T], description: str, done: int, total: int | None) -> Iterator[T]:
    from tqdm import tqdm  # only here, so that quick commands do not pay for loading it

    form = "{desc}: {n:,} of {total:,} |{bar}| {remaining} left" if total else "{desc}: {n:,}"
    with tqdm(steps, description, total, leave=False, miniters=1, initial=done, bar_format=form) as bar:
        yield from bar
