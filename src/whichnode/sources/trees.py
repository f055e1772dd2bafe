"""Trees on a node's own columns and its neighbours': for thresholds, and for columns that act together."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from whichnode.arrays import Array, sample_of
from whichnode.bayes.stacking import SHARPNESS
from whichnode.sources.base import Guess
from whichnode.sources.columns import RawColumns
from whichnode.sources.screening import Screen

FEWEST_A_COLUMN = 30  # answers
MOST_CELLS = 200_000  # answers times columns of targets; of more, a sample is used
FOREST_UP_TO = 2_000  # answers. While they are few, a forest steadies the boosted trees.
SMOOTHING = 0.02  # keeps a forest's log-odds finite

Predictor: TypeAlias = Callable[[Array], Array]  # from rows to amounts, or to log-odds


class Trees:
    """A class is scored by its log-odds, which unlike probabilities tell the sure nodes apart too."""

    name, odds = "trees", 0.8

    def __init__(self, columns: RawColumns) -> None:
        self._columns = columns

    def suits(self, answers: int, columns: int) -> bool:
        return self._columns.has_rows and answers >= FEWEST_A_COLUMN * columns

    def fit(self, nodes: Array, targets: Array) -> Guess:
        some = sample_of(len(nodes), MOST_CELLS // targets.shape[1])
        rows, targets = self._columns.rows(nodes[some]), targets[some]
        mirrored = targets.shape[1] == 2 and not targets.sum(axis=1).any()  # two classes need one model
        targets = targets[:, :1] if mirrored else targets
        low, high = targets.min(axis=0), targets.max(axis=0)
        binary = bool(((targets == low) | (targets == high)).all())
        screen = Screen.fit(rows, targets)
        growers = [_boosted, _forest] if len(rows) <= FOREST_UP_TO else [_boosted]
        models = [grow(screen(rows), targets > low if binary else targets) for grow in growers]

        def guess(nodes: Array) -> Array:
            rows = screen(self._columns.rows(nodes))
            scores = np.mean([model(rows) for model in models], axis=0)
            if binary:
                scores = low + (high - low) * (0.5 + scores / SHARPNESS)
            return np.asarray(np.hstack([scores, -scores]) if mirrored else scores)

        return guess


def _boosted(rows: Array, targets: Array) -> Predictor:
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

    binary, growth = targets.dtype == bool, np.interp(np.log(len(rows)), np.log([200, 20_000]), [0, 1])

    def fitted(column: Array) -> Predictor:
        model: Any = (HistGradientBoostingClassifier if binary else HistGradientBoostingRegressor)(
            max_iter=round(30 + 40 * growth),
            max_leaf_nodes=round(6 + 18 * growth),
            learning_rate=0.15,
            min_samples_leaf=10,
            l2_regularization=1.0,
            max_features=0.4,
            early_stopping=False,
            random_state=0,
        ).fit(rows, column)
        return model.decision_function if binary else model.predict  # type: ignore[no-any-return]

    with threadpool_limits(1, "openmp"):  # on a busy machine, threads this short-lived wait for each other
        models = [fitted(column) for column in targets.T]
    return lambda rows: np.column_stack([model(rows) for model in models])


def _forest(rows: Array, targets: Array) -> Predictor:
    from scipy.special import logit
    from sklearn.ensemble import ExtraTreesRegressor

    model = ExtraTreesRegressor(50, max_features=0.3, min_samples_leaf=2, random_state=0)
    model.fit(rows, targets.squeeze())

    def predict(rows: Array) -> Array:
        means = model.predict(rows).reshape(len(rows), -1)
        return np.asarray(
            logit((means + SMOOTHING) / (1 + 2 * SMOOTHING)) if targets.dtype == bool else means
        )

    return predict
