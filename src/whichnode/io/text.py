"""Text in any script as features: counts of words, or a sentence-embedding model's vectors."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from html import unescape

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Sparse, row_blocks
from whichnode.errors import InputError
from whichnode.progress import track

VOCABULARY = 30_000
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


def count_terms(texts: Sequence[str]) -> Sparse:
    """How often each text has each of the commonest terms. A term in one text only links nothing."""
    from sklearn.feature_extraction.text import CountVectorizer

    if not any(map(terms, texts)):
        return sp.csr_array((len(texts), 0), dtype=np.float32)
    counts = sp.csr_array(
        CountVectorizer(analyzer=terms, dtype=np.float32).fit_transform(track(texts, "Reading text"))
    )
    spread = np.bincount(counts.indices)
    commonest = np.sort(np.argsort(-spread, kind="stable")[:VOCABULARY])
    shared = commonest[spread[commonest] > 1]
    return counts[:, shared if len(shared) >= 50 else commonest]


def embed(texts: Sequence[str], model: str) -> Array:
    """A vector for each text from the named sentence-transformers model; zeros for an empty text."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise InputError(
            'A text model needs an extra. In whichnode\'s folder, run: pip install ".[embeddings]"'
        ) from error
    try:
        encoder = SentenceTransformer(model)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The text model {model!r} cannot be loaded ({str(error).splitlines()[0]}). Check its name "
            "and the connection, or leave --text-model out to count words offline."
        ) from error
    blocks = track(list(row_blocks(len(texts), 512)), "Embedding text")
    vectors = np.vstack(
        [
            encoder.encode(list(texts[rows]), normalize_embeddings=True, show_progress_bar=False)
            for rows in blocks
        ]
    )
    return np.asarray(vectors * np.array([[bool(text)] for text in texts]), np.float32)
