"""What spreadsheets do to ids: 0042 becomes 42, a long number 1.23457E+17, and SEPT2 a date."""

import re
import unicodedata
from collections.abc import Callable, Collection, Container, Iterable
from decimal import Decimal

from whichnode.errors import InputError
from whichnode.io.sheets import unguard
from whichnode.io.table import listed

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d{1,3})?")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_ADVICE = "A spreadsheet may have changed it. Restore the id, or use an .xlsx sheet, which keeps ids as text."


def resolve_id(written: str, ids: Collection[str], asked: Collection[str], where: str) -> str:
    """The node that a sheet's cell names. `asked` holds the open questions that the sheet lacks.

    A leading apostrophe, the spreadsheets' own mark for text, says that the id is meant as it stands.
    """
    for spelling in (written, unguard(written), written.removeprefix("'")):
        if (node := _same_letters(spelling, ids)) is None:
            continue
        if (
            spelling == written
            and node not in asked
            and (likely := _originals(node, asked, numbers_only=True))
        ):
            raise InputError(
                f"{where}: the id is {written!r}, but the node asked about was {listed(likely)}. {_ADVICE} "
                f"If you do mean {written!r}, write '{written} with the apostrophe."
            )
        return node
    if len(padded := [node for node in asked if node.strip() == written]) == 1:
        return padded[0]  # reading a sheet trims its cells
    if likely := _originals(written, asked) or _originals(written, ids):
        raise InputError(f"{where}: there is no node {written!r}. Is it {listed(likely, 3)}? {_ADVICE}")
    example = next(iter(asked or ids), "")
    raise InputError(
        f"{where}: there is no node {written!r}. Ids look like {example!r}. Correct or delete the row."
    )


def check_repeat(node: str, asked: Collection[str], where: str) -> None:
    """A second row for 7 is more likely the 007 that was also asked about."""
    if likely := _originals(node, asked, numbers_only=True):
        raise InputError(f"{where}: {node!r} is here twice, and {listed(likely)} is missing. {_ADVICE}")


def _same_letters(text: str, ids: Container[str]) -> str | None:
    forms = (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text))
    return next((form for form in forms if form in ids), None)


def _originals(written: str, ids: Iterable[str], numbers_only: bool = False) -> list[str]:
    """The ids that a spreadsheet could have turned into `written`."""
    if _NUMBER.fullmatch(written):
        same = _same_number(written)
    elif numbers_only:
        return []
    else:
        key = _loose(written)
        dated = bool(re.fullmatch(r"\d{4}-\d\d-\d\d.*|\d\d?[/.]\d\d?[/.]\d{4}", written))
        shorter = [part for part in key if len(part) < 4][:2]

        def same(node: str) -> bool:
            return _loose(node) == key or (dated and _loose(node) == shorter)

    return [node for node in ids if node != written and same(node)]


def _same_number(written: str) -> Callable[[str], bool]:
    value = Decimal(written.replace(",", "."))
    if "e" in written.lower():  # shown rounded to the digits that are written
        slack = Decimal(1).scaleb(int(value.as_tuple().exponent)) / 2
    else:  # a spreadsheet keeps 15 digits, and pads with zeros
        padded = value.adjusted() >= 15 and not written[15:].strip("0")
        slack = Decimal(1).scaleb(value.adjusted() - 14) if padded else Decimal(0)
    return lambda node: (
        bool(_NUMBER.fullmatch(node)) and abs(Decimal(node.replace(",", ".")) - value) <= slack
    )


def _loose(text: str) -> list[str]:
    """The words and numbers of a text in any order and letter case, a month being its number."""
    parts = re.findall(r"\d+|[^\W\d_]+", text.casefold())
    numbers = (
        str(_MONTHS.index(part[:3]) + 1) if part[:3] in _MONTHS and len(part) < 6 else part for part in parts
    )
    return sorted(part.lstrip("0") for part in numbers if part.strip("0")) or [text]
