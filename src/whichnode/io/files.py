"""A user's file as bytes, text or JSON, whether or not it is compressed."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import stat
import sys
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypeAlias

from whichnode.errors import InputError
from whichnode.io.limits import check_memory, check_unpacked

Location: TypeAlias = str | os.PathLike[str]

ZIP = b"PK\x03\x04"
_UNPACK: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SMALL = 1 << 27  # bytes that any machine can hold, and enough to show how tightly a file is packed
_TELLING = 1 << 24  # bytes that show the encoding


def is_location(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


def expanded_home(location: Location) -> Path:
    return Path(os.path.expanduser(location))  # noqa: PTH111, as Path.expanduser fails on Excel's ~$ files


class File:
    """A path, or "-" for standard input. `suffix` is its extension in lower case, less any compression's.

    With `content`, it is a member of a zip file, and the path only names it.
    """

    def __init__(self, location: Location, encoding: str | None = None, content: bytes | None = None) -> None:
        self.name = "standard input" if location == "-" else os.fspath(location)
        if re.match(r"[\w+]{2,}://", self.name):  # not repeated, since it may hold a password
            raise InputError(
                "An address was given for a file. Download it, or give a database as --database."
            )
        self.path, self.encoding, self._content = expanded_home(location), encoding, content
        self._unpack = _UNPACK.get(self.path.suffix.lower())
        plain = Path(self.path.stem) if self._unpack else self.path
        self.stem, self.suffix = plain.stem, plain.suffix.lower()
        self.notices: list[str] = []
        self.is_folder = self.is_pipe = False
        with suppress(OSError, ValueError):  # opening it will say what is wrong
            mode = self.path.stat().st_mode
            self.is_folder, self.is_pipe = stat.S_ISDIR(mode), stat.S_ISFIFO(mode) or stat.S_ISCHR(mode)

    @cached_property
    def data(self) -> bytes:
        if self.name == "standard input":
            self._content = sys.stdin.buffer.read()
        try:
            stream = self.path.open("rb") if self._content is None else io.BytesIO(self._content)
        except OSError as error:
            raise InputError(f"Cannot open {self.name}: {error.strerror}. Check the path.") from error
        with stream, self.parsing():
            size = self.path.stat().st_size if self._content is None else len(self._content)
            if size > _SMALL:
                check_memory(3 * size, f"Reading {self.name}")
            data = self._unpacked(self._unpack(stream), stream, size) if self._unpack else stream.read()
            if data.startswith(ZIP):
                members = zipfile.ZipFile(io.BytesIO(data)).infolist()
                check_unpacked(sum(member.file_size for member in members), self.name)
        return data

    def _unpacked(self, stream: IO[bytes], packed: IO[bytes], packed_size: int) -> bytes:
        """The part read so far foretells the whole size, so a file past the limit never fills the memory."""
        data = io.BytesIO()
        while data.write(stream.read(1 << 24)):
            if data.tell() > _SMALL:
                foretold = data.tell() * packed_size // packed.tell() if packed_size else data.tell()
                check_unpacked(foretold, self.name)
        return data.getvalue()

    @cached_property
    def utf8(self) -> bytes:
        """The text in UTF-8, without a byte-order mark. What already is so is not copied, nor yet checked."""
        import chardet

        encoding = (
            self.encoding
            or chardet.detect(
                self.data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_TELLING, compat_names=False
            )["encoding"]
        )
        if encoding in (None, "ascii", "utf-8"):
            return self.data.removeprefix(b"\xef\xbb\xbf")
        if not self.encoding and not encoding.startswith("utf"):
            self.notices.append(
                f"{self.name} was read as {encoding}, not UTF-8. If letters are wrong, give its --encoding."
            )
        with self.decoding():
            return self.data.decode(encoding).removeprefix("\ufeff").encode()

    @property
    def text(self) -> str:
        with self.decoding():
            return self.utf8.decode()

    def json_values(self) -> list[tuple[int, Any]]:
        """Each JSON value with its line: one for a JSON file, many for JSON Lines."""
        text, values = self.text, []
        decoder, skip = json.JSONDecoder(), json.decoder.WHITESPACE.match  # type: ignore[attr-defined]
        at, line = 0, 1
        while (start := skip(text, at).end()) < len(text):
            line += text.count("\n", at, start)
            try:
                value, at = decoder.raw_decode(text, start)
            except RecursionError as error:
                raise self.too_deep() from error
            except ValueError as error:
                raise InputError(
                    f"{self.name}, line {getattr(error, 'lineno', line)}: this is not valid JSON "
                    f"({getattr(error, 'msg', error)}). Fix it, or export the file again."
                ) from error
            values.append((line, value))
            line += text.count("\n", start, at)
        return values

    @contextmanager
    def decoding(self) -> Iterator[None]:
        try:
            yield
        except (UnicodeError, LookupError) as error:
            if isinstance(error, IndexError | KeyError):
                raise
            raise InputError(
                f"{self.name} cannot be read as text ({error}). Save it as UTF-8, or give its --encoding."
            ) from error

    @contextmanager
    def parsing(self) -> Iterator[None]:
        """Around a library's parser, which may fail on a broken file in any way."""
        try:
            with warnings.catch_warnings(action="ignore"):
                yield
        except InputError:
            raise
        except RecursionError as error:
            raise self.too_deep() from error
        except Exception as error:
            cause = " ".join(str(error).split())[:200] or type(error).__name__
            raise InputError(
                f"{self.name} cannot be read ({cause}). Check that it is whole and that its extension is "
                "right."
            ) from error

    def too_deep(self) -> InputError:
        return InputError(f"{self.name} is nested hundreds of levels deep. Export it again, flat.")
