"""HTML in which text stays text: whatever is not already `Html` is escaped."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from itertools import islice
from typing import Any

ROWS, LETTERS = 10, 300  # of a table, and of one of its cells, in a notebook


class Html(str):
    """Markup that goes into a page as it is."""


def el(name: str, /, *children: Any, **attributes: Any) -> Html:
    """An element. `class_` is class, and `stroke_width` stroke-width. None and False are left out."""
    pairs = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{escape(str(value))}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    return Html(f"<{name}{pairs}>{joined(children)}</{name}>")


def joined(part: Any) -> Html:
    if part is None or part is False:
        return Html()
    if isinstance(part, Iterable) and not isinstance(part, str):
        return Html("".join(map(joined, part)))
    return part if isinstance(part, Html) else Html(escape(str(part)))


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]], **attributes: Any) -> Html:
    head = el("thead", el("tr", (el("th", cell) for cell in header)))
    body = el("tbody", (el("tr", (el("td", cell) for cell in row)) for row in rows))
    return el("table", head, body, **attributes)


def card(title: str, facts: Mapping[str, Any], *below: Any) -> str:
    """For a notebook, in its own colours. Facts that are empty are left out."""
    left = "text-align: left; vertical-align: top"
    rows = (
        el("tr", el("th", name, style=f"{left}; white-space: nowrap"), el("td", fact, style=left))
        for name, fact in facts.items()
        if fact
    )
    # Those classes keep Jupyter from reading "$5 to $9" as a formula.
    return str(
        el("div", el("p", el("b", title)), el("table", rows), below, class_="tex2jax_ignore mathjax_ignore")
    )


def listed(names: Iterable[Any], total: int) -> str:
    """The first few of them."""
    return ", ".join(map(shortened, islice(names, ROWS))) + f" and {total - ROWS:,} more" * (total > ROWS)


def tallied(counts: Mapping[Any, int]) -> str:
    return listed((f"{name} ({count:,})" for name, count in counts.items()), len(counts))


def shortened(value: Any, letters: int = LETTERS) -> str:
    return text if len(text := str(value)) <= letters else f"{text[: letters - 1].rstrip()}…"
