"""Knowledge from outside: hint and describe."""

from pathlib import Path
from typing import Annotated

import typer

from whichnode.cli.common import Encoding, Folder, Sheet, Who, note, some
from whichnode.io.sheets import write_sheet
from whichnode.io.table import counted
from whichnode.project import Project
from whichnode.project.hinting import HintReceipt

NewClasses = Annotated[
    bool, typer.Option("--new-classes", help="Declare the classes that the project lacks.")
]


def hint(
    folder: Folder,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A table of guesses; - for standard input.")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose guesses they are; the file's name by default.")
    ] = None,
    remove: Annotated[bool, typer.Option("--remove", help="Take this source's hints away.")] = False,
    new_classes: NewClasses = False,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of ids.")] = None,
    label_column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="The column of guesses; repeat it for the next best."),
    ] = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    who: Who = None,
) -> None:
    """Save guesses, which are never answers, in place of their source's earlier ones.

    The file holds labels, ranked lists, or a probability for each class. With no file, list the sources.
    """
    if (remove and (file or not source)) or (source and not (file or remove)):
        raise typer.BadParameter("Give a FILE of hints, or else --source NAME --remove.")
    project = Project(folder)
    if remove:
        _report(project.hint({}, str(source), who=who))
    elif file:
        name = source or Path(file).name.partition(".")[0].strip("-") or "hints"
        reading = {
            "id_column": id_column,
            "label_columns": label_column or (),
            "encoding": encoding,
            "sheet": sheet,
        }
        _report(project.hint_file(file, name, new_classes=new_classes, who=who, **reading))
    else:
        sources = project.status()["hints"].items()
        write_sheet(
            ["source", "nodes", "trust"], [(name, it["nodes"], round(it["trust"], 2)) for name, it in sources]
        )


def describe(
    folder: Folder,
    name: Annotated[str | None, typer.Argument(metavar="[CLASS]", show_default=False)] = None,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="An empty one removes it.")] = None,
    file: Annotated[
        str | None, typer.Option("--file", metavar="FILE", help="A table of classes and descriptions.")
    ] = None,
    new_classes: NewClasses = False,
    encoding: Encoding = None,
    who: Who = None,
) -> None:
    """Say in a sentence what a class means, and list the descriptions."""
    if (name is None) != (text is None) or (file and name):
        raise typer.BadParameter("Give a CLASS and its TEXT, or else --file.")
    project = Project(folder)
    if file or name is not None:
        from whichnode.io.descriptions import read_descriptions

        texts = read_descriptions(file, project.classes, encoding) if file else {name: text}
        changed = project.describe(texts, new_classes=new_classes, who=who)
        note(f"Saved {counted(len(changed), 'description')}." if changed else "Nothing new to save.")
    known = project.descriptions
    write_sheet(["class", "description"], [(each, known.get(each, "")) for each in project.classes])


def _report(receipt: HintReceipt) -> None:
    source, nodes, before = (
        repr(receipt.source),
        counted(receipt.nodes, "node"),
        counted(receipt.before, "node"),
    )
    if receipt.unchanged:
        note(f"Nothing new to save: {source} has these hints already.")
    elif receipt.nodes:
        replaced = f", in place of those for {before}" if receipt.before else ""
        note(f"Saved hints from {source} for {nodes}{replaced}.")
    else:
        note(f"Removed the hints from {source} for {before}.")
    if receipt.new_classes:
        note(f"New classes: {some(receipt.new_classes, 10)}.")
    note(*(f"Warning: {warning}" for warning in receipt.warnings))
