"""Finding nodes by their id or their text."""

from collections.abc import Sequence

import numpy as np

from whichnode.arrays import Array
from whichnode.graph import Graph
from whichnode.graph.texts import Texts

MOST_WORDS = 8


def search(graph: Graph, query: str) -> Array:
    """The positions of the nodes that hold every word, in any letter case. The node of that id is first."""
    columns = [graph.ids.texts, *graph.columns.values()]
    matches = np.full(graph.n_nodes, bool(query.split()))
    for word in query.split()[:MOST_WORDS]:
        matches &= np.logical_or.reduce([_holding(column, word) for column in columns])
    found, exact = np.flatnonzero(matches), graph.ids.find(query.strip())
    return found if exact is None else np.append(exact, found[found != exact])


def _holding(column: Sequence[str], word: str) -> Array:
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = column if isinstance(column, Texts) else Texts.pack(column)
    cells = pa.LargeStringArray.from_buffers(
        len(texts), pa.py_buffer(texts.offsets), pa.py_buffer(texts.utf8)
    )
    return np.asarray(pc.match_substring(cells, word, ignore_case=True))
