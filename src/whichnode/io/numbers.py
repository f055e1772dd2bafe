"""Numbers as people write them: 1,234.5 or 1.234,5 or 1 234, with units, and with words for a gap."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

from whichnode.errors import InputError

GAPS = frozenset(
    ["", "na", "n/a", "n.a.", "nan", "null", "none", "<na>", "nat", "-", "--", "–", "—", "?", ".", "\\n"]
)
_WRITTEN = re.compile(
    r"(?P<open>\()?(?P<sign>[-+]?)(?P<before>[A-Z]{0,2}[$€£¥₹₩₽]|[A-Z]{3} )? ?(?P<late>-?)"
    r"(?P<digits>(?:\d{1,3}(?:[ '’]\d{3})+|\d|[.,]\d)[\d.,]*)(?P<power>[eE][-+]?\d+)?(?P<last>-?)"
    r" ?(?P<after>[$€£¥₹₩₽%]|(?<= )(?:[^\W\d_]|[°/]){1,8}[23.]?|kg|g|km|cm|mm|ms)?(?(open)\))"
)
_STYLES = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}


class Numbers(NamedTuple):
    """
    Attributes:
        values: NaN for a gap, and for a text that is no number.
        unread: The positions of the texts that are neither a number nor a gap.
        doubtful: The position of a text such as 1,234, if no other text shows which mark is the decimal one.
        mark: The decimal mark, and `unit` the unit, that the texts were read with.
    """

    values: list[float]
    unread: list[int]
    doubtful: int | None
    mark: str
    unit: str


def is_gap(text: str) -> bool:
    """Whether the text says that there is no value, as a spreadsheet's error does too."""
    return text.casefold() in GAPS or bool(re.fullmatch(r"#(N/A|NV|[A-Z/0]+[!?])", text))


def read_numbers(texts: Sequence[str], usual_mark: str = ".", unit: str | None = None) -> Numbers:
    """Read a column's texts together. `usual_mark` is the decimal mark where the texts leave that open."""
    matches = [_WRITTEN.fullmatch(unicodedata.normalize("NFKC", text).replace("−", "-")) for text in texts]
    digits = [re.sub("[ '’]", "", match["digits"]) if match else "x" for match in matches]
    marks = [[mark for mark, style in _STYLES.items() if style.fullmatch(each)] for each in digits]
    shown = {fitting[0] for fitting in marks if len(fitting) == 1}
    column_mark = next(iter(shown)) if len(shown) == 1 else usual_mark
    units = [(match["before"] or "") + (match["after"] or "") if match else "" for match in matches]
    if unit is None:
        unit = max(sorted({*units} - {""}), key=units.count, default="") if len({*units}) < 50 else ""
    values, unread, doubtful = [math.nan] * len(texts), [], None
    for at, (match, each, fitting) in enumerate(zip(matches, digits, marks, strict=True)):
        if match and fitting and units[at] in ("", unit):
            mark = column_mark if column_mark in fitting else fitting[0]
            size = float(
                each.replace("," if mark == "." else ".", "").replace(",", ".") + (match["power"] or "")
            )
            negative = match["open"] or "-" in match["sign"] + match["late"] + match["last"]
            values[at] = (-size if negative else size) / (100 if match["after"] == "%" else 1)
            if len(shown) != 1 and len(fitting) == 2 and not each.isdigit() and doubtful is None:
                doubtful = at
        elif not is_gap(texts[at]):
            unread.append(at)
    return Numbers(values, unread, doubtful, column_mark, unit)


def exact_numbers(
    texts: Sequence[str], separator: str, what: str, where: Callable[[int], object]
) -> list[float]:
    """Numbers that must be right as they stand, such as answers. A gap gives NaN."""
    numbers = read_numbers(texts)
    if bad := numbers.unread + [at for at, value in enumerate(numbers.values) if math.isinf(value)]:
        raise InputError(
            f"{where(bad[0])}: the {what} {texts[bad[0]]!r} is not a finite number. Write it like 1234.5."
        )
    if (at := numbers.doubtful) is not None and ("," in texts[at] or separator == ";"):
        raise InputError(
            f"{where(at)}: the {what} {texts[at]!r} may have a decimal or a thousands mark. "
            "Write it with no thousands mark, or with a fourth decimal."
        )
    return numbers.values
