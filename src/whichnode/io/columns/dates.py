"""Dates in the usual spellings, as days since 1970."""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whichnode.arrays import Array

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(st|nd|rd|th)?"
_DATE = re.compile(
    r"([a-z]{3,9},? )?"  # the day of the week
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}-[01]\d"
    r"|(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?(\d{4}|\d\d)"
    rf"|({_DAY}[-. ]+)?{_MONTH}[-, ]+(\d{{4}}|\d\d)|{_MONTH} {_DAY},? \d{{4}})"
    r"(,?[T ]\d\d?:\d\d.{0,24})?",
    re.IGNORECASE,
)


class Dates(NamedTuple):
    """`days` is NaN for what is no date. `doubtful` is where a 01/02/2024 is, if nothing settles it."""

    days: Array
    doubtful: int | None
    day_first: bool | None


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(_plain(text)))


def read_dates(texts: Sequence[str], day_first: bool | None = None) -> Dates:
    """Read a column's texts together, so that one 31/01 settles the order for all."""
    import pandas as pd

    texts = [_plain(text) for text in texts]
    matches = [_DATE.fullmatch(text) for text in texts]
    numeric = {at: match for at, match in enumerate(matches) if match and match["first"]}
    doubtful = None
    if day_first is None and numeric:
        day_first = not any(int(match["second"]) > 12 for match in numeric.values())
        if day_first and not any(
            int(match["first"]) > 12 or match["mark"] == "." for match in numeric.values()
        ):
            doubtful = next(
                (at for at, match in numeric.items() if int(match["first"]) != int(match["second"])), None
            )
    written = pd.Series(
        [text if match else None for text, match in zip(texts, matches, strict=True)], dtype=object
    )
    days = np.full(len(texts), np.nan)
    in_order = np.isin(np.arange(len(texts)), list(numeric))
    # ISO dates are read at once; the general parser is slow, and would put their day first too.
    for form, rows, first in (
        ("ISO8601", ~in_order, False),
        ("mixed", ~in_order, False),
        ("mixed", in_order, bool(day_first)),
    ):
        rows = rows & np.isnan(days)
        with warnings.catch_warnings(action="ignore"):
            moments = pd.to_datetime(written[rows], format=form, dayfirst=first, utc=True, errors="coerce")
        days[rows] = (
            moments.dt.tz_localize(None).to_numpy("datetime64[s]") - np.datetime64(0, "s")
        ) / np.timedelta64(1, "D")
    return Dates(days, doubtful, day_first)


def _plain(text: str) -> str:
    return re.sub(r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", r"\1-\2-\3", text)
