"""The file around a report. It holds no script, and tells the browser to fetch nothing."""

from importlib.resources import files
from typing import Any

from whichnode.io.files import Location
from whichnode.io.sheets import replacing
from whichnode.markup import Html, el, joined

HEAD = Html(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
)


def write_document(path: Location, title: str, style: str, body: Any) -> None:
    """`style` follows the shared rules."""
    head = el("head", HEAD, el("title", title), el("style", Html(stylesheet("shared") + style)))
    page = joined([Html("<!doctype html>\n"), el("html", head, el("body", body), lang="en")])
    with replacing(path) as file:
        file.write(page.encode(errors="replace"))  # a folder's name need not be Unicode


def stylesheet(name: str) -> str:
    return files(__package__).joinpath(f"{name}.css").read_text("utf-8")
