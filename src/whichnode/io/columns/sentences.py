"""What a row's texts mean, as the leading axes of a sentence encoder's vectors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Self

import numpy as np

from whichnode.arrays import Array, Sparse, sample_of, squared_norms, unit_rows
from whichnode.fitted import storable
from whichnode.graph import Features
from whichnode.graph.axes import principal_axes
from whichnode.io.columns.encoders import Values, Words
from whichnode.io.columns.text import Prose
from whichnode.io.columns.text_models import MOST_TOKENS, encode

WIDTH = 128
BUDGET = 750_000  # tokens that are encoded in full: 50,000 titles, or 6,000 long texts
SAMPLED = 0.4  # the share of the budget that is spent where there are more
PENALTY = 1.0
CROWDED = 0.25, 0.5  # the mean cosine of texts that a model understands is below this range
HALF_LENGTH = 16  # the axis that keeps half its length where the model is of least use


@storable
@dataclass(frozen=True)
class Memory:
    """The texts that a model has encoded, by their sorted digests."""

    model: str
    digests: Array
    vectors: Array

    @classmethod
    def blank(cls, model: str) -> Self:
        return cls(model, np.empty(0, np.uint64), np.empty((0, 0), np.float16))

    def __call__(self, texts: Sequence[str]) -> Array:
        """Their vectors. Only new texts are encoded."""
        digests = _digests(texts)
        places = np.searchsorted(self.digests, digests)
        known = places < len(self.digests)
        known[known] = self.digests[places[known]] == digests[known]
        if known.all():
            return np.asarray(self.vectors[places])
        fresh = encode(self.model, [texts[at] for at in np.flatnonzero(~known).tolist()])
        vectors = np.empty((len(texts), fresh.shape[1]), np.float16)
        vectors[~known] = fresh
        if known.any():
            vectors[known] = self.vectors[places[known]]
        return vectors

    def of(self, texts: Sequence[str]) -> Self:
        """One that holds just these."""
        digests, first = np.unique(_digests(texts), return_index=True)
        return replace(self, digests=digests, vectors=self([texts[at] for at in first]))


@storable
@dataclass(frozen=True)
class Estimate:
    """A row's coordinates from its words, by ridge regression: far faster than the encoder."""

    words: Words
    loadings: Array

    @classmethod
    def fit(cls, words: Words, counts: Sparse, coordinates: Array) -> Self:
        from sklearn.linear_model import ridge_regression

        loadings = ridge_regression(_weighed(counts), coordinates, PENALTY, solver="sparse_cg", tol=0.01)
        return cls(words, np.ascontiguousarray(np.atleast_2d(loadings).T, np.float32))

    def __call__(self, values: Values) -> Array:
        return np.asarray(_weighed(self.words(values).matrix) @ self.loadings)


@storable
@dataclass(frozen=True)
class Sentences:
    """One vector for a row's texts together, and zeros for a row without any.

    Attributes:
        columns: The shortest first, since the encoder reads only the start.
        estimate: If there was more text than the budget, what stands in for the encoder.
    """

    columns: list[str]
    memory: Memory
    centre: Array
    axes: Array
    estimate: Estimate | None = None

    @classmethod
    def fit(cls, values: Values, words: Words, memory: Memory, budget: int) -> Self:
        columns = sorted(values, key=lambda name: np.mean([*map(len, values[name].texts)]))
        texts, _ = _joined(values, columns)
        tokens = _tokens(texts).clip(max=MOST_TOKENS)
        if tokens.sum() <= budget:
            return cls._spanning(columns, memory.of(texts), texts)
        order = np.argsort(_digests(texts))  # so an update samples much the same texts
        chosen = order[: np.searchsorted(tokens[order].cumsum(), SAMPLED * budget) + 1]
        sample = [texts[at] for at in chosen]
        # Each word is an example too, so that those which the sample lacks have a meaning.
        single = [term for term in words.terms if not term.endswith("-")]
        whole = cls._spanning(columns, memory.of(examples := sample + single), sample)
        counts = Words(["text"], words.terms)({"text": Prose(examples, np.arange(len(examples)))}).matrix
        return replace(whole, estimate=Estimate.fit(words, counts, whole.coordinates(examples)))

    @classmethod
    def _spanning(cls, columns: list[str], memory: Memory, texts: list[str]) -> Self:
        vectors = memory([texts[at] for at in sample_of(len(texts))]).astype(np.float32)
        centre = vectors.mean(axis=0)
        axes = principal_axes(vectors, WIDTH, centre)
        # Of long or foreign text a model catches only the broad topic, so the finer axes fade.
        unread = np.mean(1 - MOST_TOKENS / _tokens(texts).clip(min=MOST_TOKENS))
        doubt = max(unread, np.interp(centre @ centre, CROWDED, [0, 1]))
        fading = 1 + doubt * np.arange(axes.shape[1]) / HALF_LENGTH
        return cls(columns, memory, centre, axes / fading.astype(np.float32))

    def __call__(self, values: Values) -> Features:
        if self.estimate:
            return Features(self.estimate(values), scaled=True)
        texts, rows = _joined(values, self.columns)
        nothing = np.zeros((1, self.axes.shape[1]), np.float32)
        return Features(np.vstack([self.coordinates(texts), nothing] if texts else [nothing])[rows], True)

    def coordinates(self, texts: Sequence[str]) -> Array:
        return np.asarray((self.memory(texts) - self.centre) @ self.axes)

    def probes(self, texts: Sequence[str]) -> Array:
        """For each text a column, whose product with a row is their cosine, but for a constant."""
        return np.asarray(self.memory(texts) @ self.axes / (squared_norms(self.axes.T) + 1e-12)).T


def _tokens(texts: Sequence[str]) -> Array:
    """About how many each has."""
    return np.array([len(text.encode()) / 4 + 2 for text in texts])


def _joined(values: Values, columns: list[str]) -> tuple[list[str], Array]:
    """The rows' distinct texts, and for each row the position of its own: −1 if it has none."""
    cells = ([values[name].texts[at] for at in values[name].rows.tolist()] for name in columns)
    joined = ["\n".join(filter(None, parts)) for parts in zip(*cells, strict=True)]
    texts = sorted({*joined} - {""})  # so that the order of the rows changes no digit
    places = {"": -1} | dict(zip(texts, range(len(texts)), strict=True))
    return texts, np.fromiter(map(places.__getitem__, joined), np.int64)


def _digests(texts: Sequence[str]) -> Array:
    return np.frombuffer(b"".join(blake2b(text.encode(), digest_size=8).digest() for text in texts), "<u8")


def _weighed(counts: Sparse) -> Sparse:
    return unit_rows(counts.sqrt())
