"""The command that starts the labelling page."""

import webbrowser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Annotated

import typer

from whichnode.cli.common import Folder, note
from whichnode.project import Project


def serve(
    folder: Folder,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="8765, or the next free one.")] = None,
    host: Annotated[str, typer.Option(help="Where to listen; 0.0.0.0 lets other machines in.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A further name that the server goes by.")
    ] = None,
    audit_share: Annotated[float, typer.Option(help="The share of nodes that are drawn at random.")] = 0.2,
    picture: Annotated[
        int | None, typer.Option(metavar="WIDTH", help="Draw the features as an image this many pixels wide.")
    ] = None,
    new_token: Annotated[bool, typer.Option("--new-token", help="Shut out all earlier addresses.")] = False,
    browser: Annotated[bool, typer.Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Start the labelling page and print its address."""
    from whichnode.web import guard, server  # slow to import, and the overall help does not need them

    def announce(address: str) -> None:
        print(address, flush=True)
        note("Open that address in a browser. Anyone who has it can read and label. Ctrl+C stops the server.")
        if not guard.is_loopback(host):
            note("Other machines can reach this port, and the traffic is not encrypted.")
        if browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()  # some browsers block

    with Project(folder) as project:
        server.serve(
            project,
            announce,
            host=host,
            port=port,
            hosts=allow_host or (),
            new_token=new_token,
            audit_share=audit_share,
            picture=picture,
        )


def serve_digits(port: int | None) -> None:
    """The page on the handwritten digits, in a project that lasts as long as the server."""
    from whichnode.examples.digits import load_digits

    digits = load_digits()
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "digits"
        Project.create(folder, digits.graph, classes=sorted(set(digits.truth.values()))).close()
        note("This is a practice project: its answers are thrown away when the server stops.")
        serve(folder, port, picture=digits.images.shape[2], browser=True)
