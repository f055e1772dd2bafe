"""Who may talk to the server: the right Host, no foreign Origin, the token, and a small request."""

import ipaddress
import secrets
from collections.abc import Callable, Collection

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY, MAX_ROWS = 64 * 1024, 16 * 1024**2  # bytes in a request, and in one with rows to score
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Checks every request before any of it is parsed. `hosts` are the names allowed besides loopback.

    `token` is asked each time, so that a new one shuts out the old addresses of a server that still runs.
    """

    def __init__(self, app: ASGIApp, token: Callable[[], str], hosts: Collection[str]) -> None:
        self._app, self._token = app, token
        self._hosts = {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        def refuse(status: int, reason: str) -> Response:
            if path.startswith("/api/"):
                return JSONResponse({"detail": reason}, status)
            return PlainTextResponse(reason, status)

        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            return refuse(403, "This server does not go by that name. Start it with --allow-host NAME.")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            return refuse(403, "Requests from other sites are refused.")
        given = request.query_params.get("token") or headers.get("authorization", "").removeprefix("Bearer ")
        if not path.startswith("/static/") and not self._is_token(given):
            return refuse(401, "Open the whole address that `whichnode serve` printed, with its token.")
        if "transfer-encoding" in headers:
            return refuse(411, "Send a Content-Length.")
        if int(headers.get("content-length", 0)) > (most := MAX_ROWS if path == "/api/score" else MAX_BODY):
            return refuse(413, f"A request may hold at most {most:,} bytes.")
        return None

    def _is_token(self, given: str) -> bool:
        return bool(given) and secrets.compare_digest(given.encode(), self._token().encode())

    def _is_ours(self, host: str) -> bool:
        name = (host if host.endswith("]") else host.rsplit(":", 1)[0]).strip("[]")
        return name in self._hosts or is_loopback(name)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
