"""A column of strings in two flat arrays, which opens from disk without being read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from whichnode.arrays import Array


class Texts(Sequence[str]):
    def __init__(self, utf8: Array, offsets: Array) -> None:
        self.utf8, self.offsets = utf8, offsets

    @classmethod
    def pack(cls, strings: Iterable[str]) -> "Texts":
        encoded = [text.encode() for text in strings]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
        return cls(np.frombuffer(b"".join(encoded), np.uint8), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, position: Any) -> Any:
        at = range(len(self))[position]
        if isinstance(at, range):
            return [self[each] for each in at]
        return self.utf8[self.offsets[at] : self.offsets[at + 1]].tobytes().decode()

    def __iter__(self) -> Iterator[str]:
        ended = np.insert(self.utf8, self.offsets[1:], 0xFF)  # a byte that UTF-8 never holds
        return map(bytes.decode, ended.tobytes().split(b"\xff")[:-1])
