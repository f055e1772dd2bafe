"""A server that speaks OpenAI's chat protocol. It gets the prompts and its own key, and nothing else."""

import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, Protocol
from urllib.parse import urlsplit

from whichnode.errors import InputError
from whichnode.llm.prompts import Messages

KEY = "WHICHNODE_LLM_KEY"
PARALLEL, TIMEOUT = 4, 60.0
TRIES, RATE_TRIES = 3, 8  # of a call that meets a fault, or a rate limit
FIRST_PAUSE, LONGEST_PAUSE = 0.5, 300.0
_REMEDIES = {
    401: f"Check the key in {KEY}.",
    402: "Check the account.",
    403: f"Check the key in {KEY}.",
    404: "Check the model's name, and the address, which usually ends in /v1.",
}


class Failed(Exception):
    """This call got no reply. Another may."""


class Refused(Failed):
    """No other call would get a reply either."""


class Chat(Protocol):
    """A language model, of which `parallel` threads ask at once."""

    name: str
    parallel: int

    def connected(self) -> AbstractContextManager[object]:
        """Calls are made within this. Leaving it ends those that are waiting for their turn."""

    def reply(self, messages: Messages) -> str:
        """Its text, or `Failed`."""


class ChatServer:
    """
    Args:
        name: The model, as the server calls it.
        url: What stands before /chat/completions. Without it, nothing can be sent.
        timeout: The seconds to wait for a reply. A call that ran out may have been paid, and is not repeated.
        options: More fields for each request, such as {"max_tokens": 20}.
    """

    def __init__(
        self,
        name: str,
        url: str | None = None,
        *,
        parallel: int = PARALLEL,
        per_minute: float | None = None,
        timeout: float = TIMEOUT,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        if not (parallel >= 1 and timeout > 0 and (per_minute is None or per_minute > 0)):
            raise InputError("--parallel, --per-minute and --timeout must be above 0.")
        self.name, self.parallel, self._url = name, parallel, None if url is None else _checked(url)
        self._timeout, self._gap = timeout, 60 / per_minute if per_minute else 0
        self._options = {"temperature": 0, **(options or {})}
        self._lock, self._ended, self._due = threading.Lock(), threading.Event(), 0.0

    @contextmanager
    def connected(self) -> Iterator[None]:
        if self._url is None:
            raise InputError(
                "Name the server with --url, such as http://localhost:11434/v1. Nothing was sent."
            )
        if not (_key().isascii() and _key().isprintable()):
            raise InputError(f"{KEY} holds a character that no key has. Set it again.")
        try:
            import openai
        except ImportError as error:
            raise InputError("A language model needs the extra `llm`: pip install '.[llm]'") from error
        # A proxy could read what goes by plain http, and a redirect leads to an address that nobody named.
        http = openai.DefaultHttpxClient(
            follow_redirects=False,
            trust_env=urlsplit(self._url).scheme == "https",
            event_hooks={"request": [_own_headers]},
        )
        self._client = openai.OpenAI(
            base_url=self._url, api_key="unused", http_client=http, timeout=self._timeout, max_retries=0
        )
        self._ended.clear()
        try:
            yield
        finally:
            self._ended.set()

    def reply(self, messages: Messages) -> str:
        import openai

        tries = 0
        while True:
            self._wait_for_turn()
            tries, options, wanted = tries + 1, self._options, None
            try:
                chat = self._client.chat.completions
                return _text(chat.create(model=self.name, messages=messages, extra_body=options))
            except openai.APITimeoutError:
                raise Failed(f"No reply came in {self._timeout:g} seconds. --timeout allows more.") from None
            except openai.APIConnectionError as error:
                if tries >= TRIES:
                    raise Failed(f"Could not reach {self._url}: {_safe(error.__cause__)}.") from None
            except openai.APIStatusError as error:
                if error.param == "temperature" and "temperature" in options:  # reasoning models take none
                    self._options = {name: value for name, value in options.items() if name != "temperature"}
                    continue
                wanted = _pause_after(error, tries)
            except (openai.APIError, ValueError, AttributeError, LookupError, TypeError):
                raise Failed(
                    f"{self._url} sent something that is no chat reply. Check the address."
                ) from None
            with self._lock:  # all threads hold back
                self._due = max(self._due, time.monotonic() + (wanted or FIRST_PAUSE * 2 ** (tries - 1)))

    def _wait_for_turn(self) -> None:
        while not self._ended.is_set():
            with self._lock:
                if (left := self._due - time.monotonic()) <= 0:
                    self._due = time.monotonic() + self._gap
                    return
            self._ended.wait(left)
        raise Failed("The run was stopped.")


def _checked(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url := url.strip())
        plain = url.isprintable() and "@" not in parts.netloc and not parts.query and parts.port != 0
        if plain and parts.scheme in ("http", "https") and parts.hostname:
            return url.rstrip("/").removesuffix("/chat/completions")
    raise InputError(
        "Give the address like http://localhost:11434/v1, without a login or a query. "
        f"A key belongs in {KEY}."
    )


def _key() -> str:
    return os.environ.get(KEY, "").strip()


def _own_headers(request: Any) -> None:
    """In place of all the client's: it fills some from OPENAI_* variables, which are for another service."""
    request.headers.clear()
    request.headers.update(
        {
            "Host": request.url.netloc.decode(),
            "User-Agent": "whichnode",
            "Accept": "application/json",
            "Content-Type": "application/json",
            "Content-Length": str(len(request.content)),
            **({"Authorization": f"Bearer {_key()}"} if _key() else {}),
        }
    )


def _text(completion: Any) -> str:
    content = completion.choices[0].message.content
    if isinstance(content, list):
        content = "".join(part.get("text", "") for part in content)
    return content if isinstance(content, str) else ""


def _pause_after(error: Any, tries: int) -> float:
    """The seconds that the server asks for, or 0; `Failed` if trying again would not help."""
    status, pause = error.status_code, 0.0
    if status < 400:
        raise Refused(
            "The server points to another address. If you trust that one, name it with --url."
        ) from None
    with suppress(ValueError):
        pause = float(error.response.headers.get("retry-after", 0))
    passing = RATE_TRIES if status == 429 else TRIES if status >= 500 or status == 408 else 0
    if tries < passing and pause <= LONGEST_PAUSE and error.code != "insufficient_quota":
        return max(pause, 0)
    said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    remedy = "Try later, or with a lower --per-minute." if status == 429 else _REMEDIES.get(status)
    kind = Refused if remedy else Failed
    raise kind(f"The server answered {status}: {_safe(said)}. {remedy or ''}".strip()) from None


def _safe(said: object) -> str:
    """Short and quoted, without any word that holds a piece of the key: servers echo it, whole or in part."""
    key = _key()
    pieces = {key[at : at + 4] for at in range(max(len(key) - 3, bool(key)))}
    words = ["…" if any(piece in word for piece in pieces) else word for word in str(said or "").split()[:60]]
    return repr(" ".join(words)[:300])
