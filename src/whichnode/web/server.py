"""The application, and running it."""

import mimetypes
import os
import secrets
import socket
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from whichnode import __version__
from whichnode.errors import InputError
from whichnode.project import Project, StorageError
from whichnode.project.hands import AUDIT_SHARE
from whichnode.project.log import storing
from whichnode.web.api import router
from whichnode.web.guard import Guard

STATIC = Path(__file__).parent / "static"
PORT = 8765
TOKEN_FILE = "page.token"
# Windows takes these from its registry, which other programs change. No browser runs a text/plain module.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}


def application(
    project: Project,
    token: str | Callable[[], str],
    *,
    hosts: Collection[str] = (),
    audit_share: float = AUDIT_SHARE,
    picture: int | None = None,
) -> FastAPI:
    """The page and its API. With `picture`, each node's features are drawn as an image that wide."""
    pixels = project.graph.n_features
    if picture is not None and (picture < 1 or pixels % picture or not pixels):
        raise InputError(f"{pixels:,} features are no picture {picture} pixels wide. Give a width that fits.")
    app = FastAPI(
        title="whichnode",
        version=__version__,
        description="Send the token from the printed address as `Authorization: Bearer TOKEN`.",
        openapi_url="/api/openapi.json",
        docs_url=None,  # these two pages load their scripts from a CDN
        redoc_url=None,
    )
    app.include_router(router(project, audit_share=audit_share, picture=picture))
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(Guard, token=token if callable(token) else lambda: token, hosts=hosts)

    @app.get("/", include_in_schema=False)
    def page() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    @app.exception_handler(InputError)
    def refuse(_: Request, error: InputError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 503 if isinstance(error, StorageError) else 400)

    @app.exception_handler(RequestValidationError)
    def refuse_malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
        return JSONResponse({"detail": " ".join(faults)}, 422)

    return app


def serve(
    project: Project,
    announce: Callable[[str], None],
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    hosts: Collection[str] = (),
    new_token: bool = False,
    audit_share: float = AUDIT_SHARE,
    picture: int | None = None,
) -> None:
    """Serve until interrupted. `announce` is given the page's address once it can be opened."""
    with _listen(host, port) as listener:
        # Listening on every interface names no machine, so the address uses this one's own name.
        name = socket.gethostname() if host in ("0.0.0.0", "::") else host
        file = project.folder / TOKEN_FILE
        token = _new_token(file) if new_token else _stored_token(file) or _new_token(file)
        app = application(
            project,
            lambda: _stored_token(file),
            hosts=[*hosts, name],
            audit_share=audit_share,
            picture=picture,
        )
        name = next(iter(hosts), name) if name != host else name
        announce(f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}/?token={token}")
        # Beside a fit, a request waits this long after each of its many calls into SQLite or NumPy.
        sys.setswitchinterval(0.0005)
        config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=5)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int | None) -> socket.socket:
    """With no port given, the first free one of a few, so that a restart finds the same one."""
    for number in range(PORT, PORT + 20) if port is None else [port]:
        try:
            listener = socket.create_server(
                (host, number), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            cause = error.strerror
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
            return listener
    raise InputError(f"Cannot listen on {host}, port {number}: {cause}. Choose another --host or --port.")


def _stored_token(file: Path) -> str:
    """The token outlives the server, so that open pages can send their answers after a restart."""
    with suppress(OSError, UnicodeError):
        if len(token := file.read_text("ascii").strip()) >= 20:
            return token
    return ""


def _new_token(file: Path) -> str:
    token = secrets.token_urlsafe(24)
    with storing(file.parent):
        file.unlink(missing_ok=True)
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as stream:
            stream.write(token.encode())
    return token
