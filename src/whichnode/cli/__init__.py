"""The command line. It only parses, calls and prints."""

import atexit
import errno
import gc
import io
import os
import sys
import warnings
from collections.abc import Iterable
from importlib import import_module

import typer

import whichnode
from whichnode.errors import InputError
from whichnode.notices import Notice

# name: "module:function". A module is imported only when its command runs, or for the overall help.
COMMANDS = {
    "demo": "examples:demo",
    "example": "examples:example",
    "init": "building:init",
    "ask": "labelling:ask",
    "tell": "labelling:tell",
    "audit": "labelling:audit",
    "hint": "hints:hint",
    "describe": "hints:describe",
    "serve": "serve:serve",
    "predict": "reports:predict",
    "status": "reports:status",
    "report": "reports:report",
    "skip": "revising:skip",
    "restore": "revising:restore",
    "correct": "revising:correct",
    "confirm": "revising:confirm",
    "undo": "revising:undo",
    "classes": "revising:classes",
    "limit": "revising:limit",
    "release": "labelling:release",
    "score": "adding:score",
    "add": "adding:add",
    "rebuild": "adding:rebuild",
    "update": "building:update",
    "conflicts": "reports:conflicts",
    "suspects": "trust:suspects",
    "explain": "trust:explain",
    "history": "reports:history",
    "export": "reports:export",
    "simulate": "simulate:simulate",
}


def application(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(help=whichnode.__doc__)(_overall)
    for name in names:
        module, function = COMMANDS[name].split(":")
        app.command(name)(getattr(import_module(f"whichnode.cli.{module}"), function))
    return app


def main(arguments: list[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    gc.set_threshold(1_000_000)  # imports and long logs make many objects, and no garbage
    atexit.register(gc.freeze)  # or Python searches them all again on leaving
    named = [name for name in arguments[:1] if name in COMMANDS]
    if isinstance(sys.stdout, io.TextIOWrapper):  # on Windows a pipe would get a code page
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        try:
            with warnings.catch_warnings(action="always", category=Notice):
                warnings.showwarning = _show_warning
                application(named or COMMANDS)(arguments, prog_name="whichnode")
        finally:
            sys.stdout.flush()
    except InputError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EPIPE):  # or Python tries the output again on leaving
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        where = f"{error.filename}: " if error.filename else ""
        sys.exit(1 if error.errno == errno.EPIPE else f"Error: {where}{error.strerror or error}.")
    except KeyboardInterrupt:  # while the command was still loading
        sys.exit(130)
    except MemoryError:
        sys.exit("Error: this machine ran out of memory. Use a smaller graph or a larger machine.")


def _show_warning(message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
    print(f"{category.__name__}: {message}", file=sys.stderr)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"whichnode {whichnode.__version__}")
        raise typer.Exit


def _overall(
    version: bool = typer.Option(False, "--version", callback=_show_version, help="Show the version."),
) -> None:
    pass
