"""Text as a sentence-embedding model's vectors."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import row_blocks
from whichnode.errors import InputError
from whichnode.fitted import storable
from whichnode.graph import Features
from whichnode.io.columns.encoders import Values
from whichnode.progress import track


@storable
@dataclass(frozen=True)
class Sentences:
    """One vector for a row's texts together, from the named sentence-transformers model; zeros for none."""

    columns: list[str]
    model: str

    def __call__(self, values: Values) -> Features:
        cells = ([values[name].texts[at] for at in values[name].rows] for name in self.columns)
        texts = ["\n".join(filter(None, parts)) for parts in zip(*cells, strict=True)]
        model, blocks = self._loaded(), track(list(row_blocks(len(texts), 512)), "Embedding text")
        vectors = [
            model.encode(texts[rows], normalize_embeddings=True, show_progress_bar=False) for rows in blocks
        ]
        return Features(
            np.asarray(np.vstack(vectors) * np.array([[bool(text)] for text in texts]), np.float32)
        )

    def _loaded(self) -> Any:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise InputError(
                'A text model needs an extra. In whichnode\'s folder, run: pip install ".[embeddings]"'
            ) from error
        try:
            return SentenceTransformer(self.model)
        except (OSError, ValueError) as error:
            raise InputError(
                f"The text model {self.model!r} cannot be loaded ({str(error).splitlines()[0]}). Check its "
                "name and the connection, or leave --text-model out to count words offline."
            ) from error
