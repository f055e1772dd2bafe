"""Ridge regression on all raw features, of which the basis keeps only the leading directions."""

from collections.abc import Callable
from functools import partial

import numpy as np
import scipy.sparse as sp

from whichnode.arrays import Array, Matrix, sample_of
from whichnode.graph.scaling import Standard, scaler_for
from whichnode.sources.base import Guess, Nodes
from whichnode.sources.columns import RawColumns

FEWEST, FEWEST_A_COLUMN = 200, 30  # answers
MOST = 100_000  # answers; of more, a sample is used
PENALTY = 1.0  # beside groups whose rows have a mean squared length of one


class Linear:
    name, odds = "linear", 0.0

    def __init__(self, columns: RawColumns) -> None:
        self._columns = columns

    def suits(self, answers: int, columns: int) -> bool:
        described = self._columns.has_rows or bool(self._columns.words)
        return described and answers >= max(FEWEST, FEWEST_A_COLUMN * columns)

    def fit(self, nodes: Array, targets: Array) -> Guess:
        from sklearn.linear_model import Ridge

        some = self._columns.some(len(nodes), MOST)
        rows = self._scaled(nodes[some])
        model = Ridge(PENALTY, tol=1e-3).fit(rows(nodes[some]), targets[some])
        return lambda nodes: np.asarray(model.predict(rows(nodes))).reshape(len(nodes), -1)

    def _scaled(self, answered: Array) -> Callable[[Nodes], Matrix]:
        """All groups side by side, each under the scaling that suits the answered nodes' rows."""
        columns, sample = self._columns, answered[sample_of(len(answered), 2_000)]
        groups = [
            _unit(partial(columns.group, name), scaler_for(matrix[sample], ready), sample)
            for name, (matrix, ready) in columns.words.items()
        ]
        if columns.has_rows:
            groups.append(_unit(columns.rows, Standard.fit(columns.rows(sample)), sample))
        if len(groups) == 1:
            return groups[0]
        return lambda nodes: sp.hstack([sp.csr_array(group(nodes)) for group in groups], format="csr")


def _unit(rows: Callable[[Nodes], Matrix], scaler: Callable[[Matrix], Matrix], sample: Array) -> Guess:
    length = np.sqrt((scaler(rows(sample)) ** 2).sum() / len(sample))
    return lambda nodes: scaler(rows(nodes)) / np.float32(length or 1)
