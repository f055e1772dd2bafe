"""The options and the ways of printing that commands share."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from whichnode.errors import InputError
from whichnode.io.sheets import check_format
from whichnode.io.table import counted
from whichnode.project import Event, Receipt

NEXT_LINE = f"\n{'':11}"  # of one entry of `status`


def _destination(output: Path | None) -> Path | None:
    """Checked before all else, so that a mistake in the path reserves and draws nothing."""
    if output and (output.is_dir() or not output.expanduser().parent.is_dir()):
        raise InputError(f"Cannot write {output}. Name a file in a folder that exists.")
    if output:
        check_format(output)
    return None if output == Path("-") else output


def output_option(help: str) -> Any:
    return typer.Option("-o", "--output", metavar="FILE", callback=_destination, help=help)


Folder = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
Who = Annotated[str | None, typer.Option("--as", metavar="NAME", help="Who you are; your login by default.")]
Output = Annotated[Path | None, output_option("Write a file that is safe for spreadsheets.")]
Find = Annotated[str | None, typer.Option(metavar="CLASS", help="Look for the members of this class.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The text encoding, if not UTF-8.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="The sheet of a workbook.")]


def note(*lines: str) -> None:
    """Tell the person something. Standard output is kept for data."""
    for line in lines:
        print(line, file=sys.stderr)


def some(names: list[str], limit: int = 5) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def tally(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def particulars(event: Event) -> str:
    """What a change to a class or a source came to."""
    if event.kind == "hint":
        return f"for {counted(event.details['nodes'], 'node')}" if event.detail else "removed"
    to = event.details.get("to")
    return "" if to is None else f"to {to or 'nothing'}"


def warn(receipt: Receipt) -> None:
    note(*(f"Warning: {warning}" for warning in receipt.warnings))


def report(receipt: Receipt) -> None:
    saved = {"answer": receipt.answered, "correction": receipt.corrected, "skip": receipt.skipped}
    parts = [counted(count, noun) for noun, count in saved.items() if count]
    sentences = {
        f"Saved {', '.join(parts)}." if parts else "Nothing new to save.": True,
        f"Already known: {receipt.unchanged:,}.": receipt.unchanged,
        f"Left open, with no label: {receipt.left_open:,}.": receipt.left_open,
        f"New classes: {some(receipt.new_classes, 10)}.": receipt.new_classes,
    }
    note(" ".join(sentence for sentence, applies in sentences.items() if applies))
    warn(receipt)
    if receipt.conflicts:
        note(
            f"Others answered differently for {some(receipt.conflicts)}. "
            "All answers are kept: see `whichnode conflicts`."
        )
