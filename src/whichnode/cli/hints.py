"""Knowledge from outside: hint and describe."""

import json
from contextlib import suppress
from typing import Annotated, Any

import typer

from whichnode.cli.common import Encoding, Folder, Sheet, Who, note, some, tally
from whichnode.io.sheets import write_sheet
from whichnode.io.table import counted
from whichnode.llm.server import KEY, PARALLEL, TIMEOUT, ChatServer
from whichnode.project import Project
from whichnode.project.consulting import CALLS, Consultation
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
        str | None, typer.Option(metavar="NAME", help="Whose they are; by default the file or the model.")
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
    llm: Annotated[str | None, typer.Option(metavar="MODEL", help="Ask this language model instead.")] = None,
    url: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help=f"Its OpenAI-compatible server. A key goes in {KEY}."),
    ] = None,
    n: Annotated[
        int, typer.Option("-n", "--number", min=0, metavar="N", help="How many nodes, earlier runs included.")
    ] = CALLS,
    about: Annotated[str, typer.Option(metavar="TEXT", help="Tell the model what is to be judged.")] = "",
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show a prompt and the count of calls, and send nothing.")
    ] = False,
    parallel: Annotated[int, typer.Option(metavar="N", min=1, max=256, help="Calls at a time.")] = PARALLEL,
    per_minute: Annotated[float | None, typer.Option(metavar="N", help="The most calls a minute.")] = None,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="The wait for one reply.")] = TIMEOUT,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="A field of each request; may be repeated.")
    ] = None,
    who: Who = None,
) -> None:
    """Save guesses, which are never answers, in place of their source's earlier ones.

    The file holds labels, ranked lists, or a probability for each class. With --llm, a language model
    guesses at the nodes where that helps most. With neither, list the sources.
    """
    if sum(map(bool, (file, llm, remove))) != bool(file or llm or source) or (remove and not source):
        raise typer.BadParameter("Give one of FILE, --llm MODEL and --source NAME --remove.")
    if (url or dry_run) and not llm:
        raise typer.BadParameter("--url and --dry-run are for a language model. Name it with --llm.")
    project = Project(folder)
    if remove:
        _report(project.hint({}, str(source), who=who))
    elif llm:
        pace: dict[str, Any] = {"parallel": parallel, "per_minute": per_minute, "timeout": timeout}
        server = ChatServer(llm, url, options=dict(map(_field, option or ())), **pace)
        done = project.consult(server, n, source=source, about=about, dry_run=dry_run, who=who)
        (_preview if dry_run else _account)(done)
    elif file:
        reading = {
            "id_column": id_column,
            "label_columns": label_column or (),
            "encoding": encoding,
            "sheet": sheet,
        }
        _report(project.hint_file(file, source, new_classes=new_classes, who=who, **reading))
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


def _field(option: str) -> tuple[str, Any]:
    name, equals, value = option.partition("=")
    if not (name and equals):
        raise typer.BadParameter("Write --option like max_tokens=20.")
    with suppress(ValueError):
        return name, json.loads(value)
    return name, value


def _preview(done: Consultation) -> None:
    for message in done.prompt:
        print(f"[{message['role']}]\n{message['content']}\n")
    size = sum(len(message["content"]) for message in done.prompt)
    like = f" like this one, of {counted(size, 'character')}" if size else ""
    in_hand = f" Replies in hand: {done.earlier:,}." if done.earlier else ""
    print(f"It would make {counted(done.calls, 'call')}{like}.{in_hand} Nothing was sent.")


def _account(done: Consultation) -> None:
    if done.calls:
        note(f"Made {counted(done.calls, 'call')}: {tally(dict(done.outcomes.most_common()))}.")
    else:
        note(f"No call was needed: {counted(done.earlier, 'node')} had a reply already, and -n counts those.")
    if done.fault:
        note(f"Warning: {done.fault} The same command makes up for the failed calls.")
    if done.saved:
        _report(done.saved)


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
