"""The options and the ways of printing that commands share."""

import sys
from pathlib import Path
from typing import Annotated

import typer

Folder = Annotated[Path, typer.Argument(metavar="PROJECT", help="The project's folder.")]
Who = Annotated[str | None, typer.Option("--as", metavar="NAME", help="Who you are; your login by default.")]
Output = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write a file that is safe for spreadsheets."),
]


def note(*lines: str) -> None:
    """Tell the person something. Standard output is kept for data."""
    for line in lines:
        print(line, file=sys.stderr)


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 'es' if noun.endswith(('s', 'ch')) else 's'}"


def some(names: list[str], limit: int = 5) -> str:
    return ", ".join(names[:limit]) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
