"""Text in any script as counts of its terms."""

import re
import unicodedata
from array import array
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from html import unescape
from itertools import count

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array
from whichnode.graph.leaks import Part
from whichnode.progress import track

_STEM = 5
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,300}>|\x1b\[[\d;]*m")
# Thai, Lao, Tibetan, Burmese, Khmer, kana, Han and Hangul: a space does not end each word.
_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


@cache
def _tokens() -> re.Pattern[str]:
    # \w leaves out vowel signs, which would cut every Hindi or Tamil word into pieces.
    marks = "".join(chr(code) for code in range(0x300, 0xE00) if unicodedata.category(chr(code))[0] == "M")
    return re.compile(
        rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{marks}])+|[\u2600-\u27bf\U0001f300-\U0001faff])"
    )


def terms(text: str) -> list[str]:
    """Words and their first letters, as a stem; in unspaced scripts, characters and their pairs."""
    found: list[str] = []
    plain = unicodedata.normalize("NFKC", unescape(_MARKUP.sub(" ", text))).casefold()
    for run, word in _tokens().findall(plain):
        if word:
            found += (word, word[:_STEM] + "-") if len(word) >= _STEM else (word,)
        else:
            found += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
    return found


@dataclass(frozen=True, eq=False)
class Prose:
    """A column's distinct texts, and for each row the position of its own."""

    texts: list[str]
    rows: Array

    @cached_property
    def counts(self) -> Part:
        """How often each row has each term."""
        places: dict[str, int] = defaultdict(count().__next__)
        found, starts = array("i"), [0]
        for text in track(self.texts, "Reading text"):
            found.extend(map(places.__getitem__, terms(text)))
            starts.append(len(found))
        keys = sorted(places)
        columns = np.argsort([*map(places.__getitem__, keys)]).astype(np.int32)[np.array(found, np.int32)]
        parts = np.ones(len(found), np.float32), columns, np.array(starts, np.int32)
        counts = sp.csr_array(parts, (len(self.texts), len(keys)))
        counts.sum_duplicates()
        return Part("", counts[self.rows], keys)
