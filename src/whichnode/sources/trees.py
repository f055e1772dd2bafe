"""Trees on a node's own columns and its neighbours': for thresholds, and for columns that act together."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from copy import copy
from typing import TypeAlias

import numpy as np
import scipy
from threadpoolctl import ThreadpoolController

from whichnode.arrays import Array
from whichnode.bayes.stacking import SHARPNESS
from whichnode.sources.base import Guess, Nodes
from whichnode.sources.columns import RawColumns
from whichnode.sources.screening import Screen

FEWEST_A_COLUMN = 30  # answers
MOST_CELLS = 200_000  # answers times columns of targets; of more, a sample is used
FEW_ROWS = 2_000  # which one thread predicts sooner than several
FOREST_UP_TO = 2_000  # answers
SMOOTHING = 0.02  # keeps a forest's log-odds finite

Predictor: TypeAlias = Callable[[Array], Array]  # from rows to amounts, or to log-odds


class Trees(ABC):
    """A class is scored by its log-odds, which unlike probabilities tell the sure nodes apart too."""

    name: str
    odds = 0.45

    def __init__(self, columns: RawColumns) -> None:
        self._columns = columns

    def suits(self, answers: int, columns: int) -> bool:
        return self._columns.has_rows and answers >= FEWEST_A_COLUMN * columns

    @abstractmethod
    def grown(self, rows: Array, targets: Array) -> Predictor:
        """Fitted to amounts, or to whether each node has each class."""

    def fit(self, nodes: Array, targets: Array) -> Guess:
        some = self._columns.some(len(nodes), MOST_CELLS // targets.shape[1])
        rows, targets = self._columns.rows(nodes[some]), targets[some]
        mirrored = targets.shape[1] == 2 and not targets.sum(axis=1).any()  # two classes need one model
        targets = targets[:, :1] if mirrored else targets
        low, high = targets.min(axis=0), targets.max(axis=0)
        binary = bool(((targets == low) | (targets == high)).all())
        screen = Screen.fit(rows, targets)
        model = self.grown(screen(rows), targets > low if binary else targets)

        def guess(nodes: Nodes) -> Array:
            scores = model(screen(self._columns.rows(nodes)))
            if binary:
                scores = low + (high - low) * (0.5 + scores / SHARPNESS)
            return np.asarray(np.hstack([scores, -scores]) if mirrored else scores)

        return guess


class Boosting(Trees):
    name = "boosting"

    def grown(self, rows: Array, targets: Array) -> Predictor:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        binary, growth = targets.dtype == bool, np.interp(np.log(len(rows)), np.log([200, 20_000]), [0, 1])
        blank = (HistGradientBoostingClassifier if binary else HistGradientBoostingRegressor)(
            max_iter=round(30 + 40 * growth),
            max_leaf_nodes=round(6 + 18 * growth),
            learning_rate=0.15,
            min_samples_leaf=10,
            l2_regularization=1.0,
            max_features=0.4,
            early_stopping=False,
            random_state=0,
        )
        openmp = ThreadpoolController().select(user_api="openmp")
        with openmp.limit(limits=1):  # on a busy machine, such short-lived threads wait for each other
            models = [copy(blank).fit(rows, column) for column in targets.T]
        methods = [model.decision_function if binary else model.predict for model in models]

        def predict(rows: Array) -> Array:
            with openmp.limit(limits=1 if len(rows) < FEW_ROWS else None):
                return np.column_stack([method(rows) for method in methods])

        return predict


class Forest(Trees):
    """Extremely randomised trees, which are steadier than boosting while answers are few."""

    name = "forest"

    def suits(self, answers: int, columns: int) -> bool:
        return super().suits(answers, columns) and answers <= FOREST_UP_TO

    def grown(self, rows: Array, targets: Array) -> Predictor:
        from sklearn.ensemble import ExtraTreesRegressor

        model = ExtraTreesRegressor(50, max_features=0.3, min_samples_leaf=2, random_state=0)
        model.fit(rows, targets.squeeze())

        def predict(rows: Array) -> Array:
            means = np.asarray(model.predict(rows)).reshape(len(rows), -1)
            return (
                scipy.special.logit((means + SMOOTHING) / (1 + 2 * SMOOTHING))
                if targets.dtype == bool
                else means
            )

        return predict
