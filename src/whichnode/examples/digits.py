"""Handwritten digits as a nearest-neighbour graph.

The images are scikit-learn's copy of the UCI set "Optical Recognition of Handwritten Digits", by E. Alpaydin
and C. Kaynak (1998).
"""

from typing import NamedTuple

from whichnode.arrays import Array
from whichnode.graph import Graph


class Digits(NamedTuple):
    """`truth` is {id: "0" to "9"}. `images` is nodes × 8 × 8 in graph order, from 0 (paper) to 16 (ink)."""

    graph: Graph
    truth: dict[str, str]
    images: Array


def load_digits() -> Digits:
    from sklearn import datasets

    data = datasets.load_digits()
    ids = [f"image-{number:04}" for number in range(len(data.target))]
    truth = dict(zip(ids, map(str, data.target), strict=True))
    return Digits(Graph.from_features(data.data, ids=ids), truth, data.images)
