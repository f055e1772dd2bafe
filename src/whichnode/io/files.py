"""A user's file as bytes, text or JSON, whether or not it is compressed."""

import bz2
import gzip
import io
import json
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypeAlias

from whichnode.errors import InputError
from whichnode.io.limits import check_memory, check_unpacked

Location: TypeAlias = str | os.PathLike[str]

_UNPACK: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SMALL = 1 << 27  # bytes that any machine can hold, and enough to show how tightly a file is packed
# Unicode, and the code pages in which Excel saves CSV. cp1250 is left out: short cp1252 files pass for it.
_ENCODINGS = "utf-8 utf-8-sig utf-16 cp1252 cp1251 cp1253 cp1254 cp1255 cp1256 cp874 cp932 gb18030 cp949 big5"


def is_location(source: Any) -> bool:
    return isinstance(source, str | os.PathLike)


class File:
    """A path, or "-" for standard input. `format` is its extension in lower case, less any compression's."""

    def __init__(self, location: Location, encoding: str | None = None) -> None:
        self.path, self.encoding = Path(location).expanduser(), encoding
        self.name = "standard input" if location == "-" else os.fspath(location)
        self._unpack = _UNPACK.get(self.path.suffix.lower())
        self.format = (self.path.with_suffix("") if self._unpack else self.path).suffix.lower()
        self.notices: list[str] = []

    @cached_property
    def data(self) -> bytes:
        try:
            data = self._read()
            if data.startswith(b"PK\x03\x04"):  # a workbook or an .npz file
                members = zipfile.ZipFile(io.BytesIO(data)).infolist()
                check_unpacked(sum(member.file_size for member in members), self.name)
        except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
            raise self.damaged(error) from error
        return data

    def _read(self) -> bytes:
        if self.name == "standard input":
            return sys.stdin.buffer.read()
        try:
            stream = self.path.open("rb")
        except OSError as error:
            raise InputError(f"Cannot open {self.name}: {error.strerror}. Check the path.") from error
        with stream:
            size = self.path.stat().st_size
            if self._unpack:
                return self._unpacked(self._unpack(stream), lambda: size / stream.tell() if size else 1)
            if size > _SMALL:
                check_memory(3 * size, f"Reading {self.name}")
            return stream.read()

    def _unpacked(self, stream: IO[bytes], whole_to_read: Callable[[], float]) -> bytes:
        """The part read so far foretells the whole size, so a file past the limit never fills the memory."""
        data = io.BytesIO()
        with stream:
            while data.write(stream.read(1 << 24)):
                if data.tell() > _SMALL:
                    size = int(data.tell() * whole_to_read())
                    check_unpacked(size, self.name)
                    check_memory(3 * size, f"Reading {self.name}")
        return data.getvalue()

    @cached_property
    def utf8(self) -> bytes:
        """The text in UTF-8, without a byte-order mark."""
        if not self.encoding and self.data.isascii():  # then it is UTF-8 as it stands
            return self.data
        import chardet

        encoding = (
            self.encoding
            or chardet.detect(
                self.data,
                max_bytes=len(self.data) + 1,
                include_encodings=_ENCODINGS.split(),
                compat_names=False,
            )["encoding"]
        )
        try:
            text = self.data.decode(encoding or "utf-8")
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"{self.name} cannot be read as text ({error}). Save it as UTF-8, or give its --encoding."
            ) from error
        if encoding and not self.encoding and not encoding.startswith("utf"):
            self.notices.append(
                f"{self.name} was read as {encoding}, not UTF-8. If letters are wrong, give its --encoding."
            )
        return text.removeprefix("\ufeff").encode()

    def json_values(self) -> list[tuple[int, Any]]:
        """Each JSON value with its line: one for a JSON file, many for JSON Lines."""
        text, values = self.utf8.decode(), []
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
                    f"({getattr(error, 'msg', error)}). Mend it, or export the file again."
                ) from error
            values.append((line, value))
            line += text.count("\n", start, at)
        return values

    def too_deep(self) -> InputError:
        return InputError(f"{self.name} is nested hundreds of levels deep. Export it again, flat.")

    def damaged(self, error: Exception) -> InputError:
        return InputError(
            f"{self.name} cannot be read ({error}). Check that it is whole and that its extension is right."
        )
