"""Dates in the usual spellings, as days since 1970."""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whichnode.arrays import Array

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(st|nd|rd|th)?"
_SHORT_YEAR = re.compile(
    rf"(?i)(\w{{3,9}},? )?(\d\d?[-/.] ?\d\d?[-/.] ?|{_DAY}[-. ]+{_MONTH}[-, ]+|{_MONTH}-)(?=(?P<year>\d\d)\b)"
)
_DATE = re.compile(
    r"([a-z]{3,9},? )?"  # the day of the week
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d{4}-[01]\d"
    r"|(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<second>\d\d?)(?P=mark) ?\d{4}"
    rf"|({_DAY}[-. ]+)?{_MONTH}[-, ]+\d{{4}}|\d\d{_MONTH}\d{{4}}|{_MONTH} {_DAY},? \d{{4}})"
    r"(,?[T ]\d\d?:\d\d.{0,24})?",
    re.IGNORECASE,
)


class Dates(NamedTuple):
    """`days` is NaN for what is no date. `guesses` says how some texts that read two ways were read."""

    days: Array
    guesses: list[tuple[int, str]]
    day_first: bool | None


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(_plain(text)))


def read_dates(texts: Sequence[str], day_first: bool | None = None) -> Dates:
    """Read a column's texts together, so that one 31/01 settles the order for all."""
    import pandas as pd

    old = [at for at, text in enumerate(texts) if (short := _SHORT_YEAR.match(text)) and short["year"] > "29"]
    texts = [_plain(text) for text in texts]
    guesses = [(at, f"as {texts[at]!r}. If that is wrong, write the years in full") for at in old[:1]]
    matches = [_DATE.fullmatch(text) for text in texts]
    numeric = {at: match for at, match in enumerate(matches) if match and match["first"]}
    if day_first is None and numeric:
        day_first = not any(int(match["second"]) > 12 for match in numeric.values())
        if day_first and not any(int(each["first"]) > 12 or each["mark"] == "." for each in numeric.values()):
            unlike = [at for at, match in numeric.items() if int(match["first"]) != int(match["second"])]
            guesses += [
                (at, "with the day first. If the month is first, pass --month-first") for at in unlike[:1]
            ]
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
    return Dates(days, guesses, day_first)


def _plain(text: str) -> str:
    """A year of two digits lies from 1940 to 2039."""
    if short := _SHORT_YEAR.match(text):
        return f"{short[0]}{20 if short['year'] < '40' else 19}{text[short.end() :]}"
    return re.sub(r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]", r"\1-\2-\3", text)
