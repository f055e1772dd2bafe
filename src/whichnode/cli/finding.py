"""The lines of `whichnode status` on each class, and on the searches."""

from typing import Any

from whichnode.assess.census import OUTDATED
from whichnode.assess.wording import amount, share, spelled
from whichnode.cli.common import NEXT_LINE, some

HEADINGS = {"left": "members left", "precision": "precision", "recall": "recall"}
STOPS = 5  # points of a curve


def finding_lines(facts: dict[str, Any]) -> dict[str, str]:
    searches = [line for name, search in facts["finding"].items() for line in _search(name, search, facts)]
    return {"By class": NEXT_LINE.join(_table(facts["by_class"])), "Finding": NEXT_LINE.join(searches)}


def _table(tallies: dict[str, dict[str, Any]]) -> list[str]:
    measured = {name: tally for name, tally in tallies.items() if tally["left"]}
    if not measured:
        return [OUTDATED] * any(tally["note"] == OUTDATED for tally in tallies.values())
    rows = [["", "found", *HEADINGS.values()]]
    for name, tally in measured.items():
        rows.append([name, f"{tally['found']:,}", *(_cell(tally, figure) for figure in HEADINGS)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    lines.append("Among the unlabelled nodes, with 90% intervals.")
    if vague := [name for name, tally in measured.items() if tally["note"]]:
        lines.append(
            f"The audit is too small to tell much of {some(vague)}. `whichnode audit --find` adds to it."
        )
    return lines


def _cell(tally: dict[str, Any], kind: str) -> str:
    if (figure := tally[kind]) is None:
        return "none predicted"
    estimate, interval = spelled(figure, amount if kind == "left" else share)
    return interval if kind in tally["vague"] else f"{estimate} ({interval})"


def _search(name: str, search: dict[str, Any], facts: dict[str, Any]) -> list[str]:
    curve = search["curve"][1:]
    points = curve[:: -max(len(curve) // STOPS, 1)][:STOPS][::-1]
    so_far = ", ".join(f"{members:,} in {reviews:,}" for reviews, members in points)
    heading = f"{name}: {so_far} reviews" if points else f"{name}: no reviews yet"
    measured = facts["by_class"][name]["left"] or facts["audit_open"] or search["stop"]
    return [
        heading,
        search["reason"]
        + " `whichnode audit --find` draws some." * (not measured and bool(facts["classes"][name])),
    ]
