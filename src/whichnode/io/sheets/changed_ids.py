"""What spreadsheets do to ids: 0042 becomes 42, a long number 1.23457E+17, and SEPT2 a date."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable
from decimal import Decimal

from whichnode.errors import InputError
from whichnode.io.sheets.output import unguard
from whichnode.io.table import listed

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ADVICE = "A spreadsheet may have changed it. Restore the id, or use an .xlsx sheet, which keeps ids as text."


class IdCheck:
    """Matches a sheet's ids to the graph's. `asked` holds the open questions."""

    def __init__(self, ids: Collection[str], asked: Iterable[str], written: Iterable[str]) -> None:
        self._ids, self._asked, self._copies = ids, set(asked), Counter(written)
        self._absent = sorted(self._asked - self._copies.keys())
        self._absent_numbers = {_value(node): node for node in self._absent if _NUMBER.fullmatch(node)}

    def node(self, written: str, where: Callable[[], object]) -> str:
        """A leading apostrophe, the spreadsheets' mark for text, says that an id is meant as it stands."""
        if not self._absent_numbers and written in self._ids:  # most of a long file
            return written
        for spelling in (written, unguard(written), written.removeprefix("'")):
            if (node := _same_letters(spelling, self._ids)) is not None:
                if spelling == written and (original := self._lookalike(written)):
                    raise InputError(
                        f"{where()}: the id is {written!r}, while {original!r} was asked about. "
                        f"{_ADVICE} If you do mean {written!r}, write '{written} with the apostrophe."
                    )
                return node
        if len(padded := [node for node in self._absent if node.strip() == written]) == 1:
            return padded[0]  # reading a sheet trims its cells
        unknown = f"{where()}: there is no node {written!r}."
        if likely := _originals(written, self._absent) or _originals(written, self._ids):
            raise InputError(f"{unknown} Is it {listed(likely, 3)}? {_ADVICE}")
        example = next(iter(self._absent or self._ids), "")
        raise InputError(f"{unknown} Ids look like {example!r}. Correct or delete the row.")

    def _lookalike(self, written: str) -> str | None:
        """The 007 that was asked about, if the sheet has a 7 that was not, or has it twice."""
        expected = written in self._asked and self._copies[written] == 1
        if expected or not _NUMBER.fullmatch(written) or re.match(r"0\d", written):
            return None
        return self._absent_numbers.get(_value(written))


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", "."))


def _same_letters(text: str, ids: Container[str]) -> str | None:
    forms = (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text))
    return next((form for form in forms if form in ids), None)


def _originals(written: str, ids: Iterable[str]) -> list[str]:
    """The ids that a spreadsheet could have turned into `written`."""
    if _NUMBER.fullmatch(written):
        same = _same_number(written)
    else:
        key = _loose(written)
        dated = bool(re.fullmatch(r"\d{4}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{4}", written))
        shorter = [part for part in key if len(part) < 4][:2]

        def same(node: str) -> bool:
            return _loose(node) == key or (dated and _loose(node) == shorter)

    return [node for node in ids if node != written and same(node)]


def _same_number(written: str) -> Callable[[str], bool]:
    value = _value(written)
    if "e" in written.lower():  # shown rounded to the digits that are written
        slack = Decimal(1).scaleb(int(value.as_tuple().exponent)) / 2
    else:  # a spreadsheet keeps 15 digits, and pads with zeros
        padded = value.adjusted() >= 15 and not written[15:].strip("0")
        slack = Decimal(1).scaleb(value.adjusted() - 14) if padded else Decimal(0)
    return lambda node: bool(_NUMBER.fullmatch(node)) and abs(_value(node) - value) <= slack


def _loose(text: str) -> list[str]:
    """The words and numbers of a text in any order and letter case, a month being its number."""
    parts = re.findall(r"\d+|[^\W\d_]+", text.casefold())
    numbers = (
        str(_MONTHS.index(part[:3]) + 1) if part[:3] in _MONTHS and len(part) < 6 else part for part in parts
    )
    return sorted(part.lstrip("0") for part in numbers if part.strip("0")) or [text]
