"""How good a prediction is, on nodes whose truth is known."""

import numpy as np

from whichnode.arrays import Array
from whichnode.prediction import Prediction

CALIBRATION_BINS = 15
Z_90 = 1.6449


def scores(prediction: Prediction, truth: Array) -> dict[str, float]:
    if prediction.spread is not None:
        errors = prediction.labels.astype(float) - truth.astype(float)
        return {
            "rmse": float(np.sqrt(np.mean(errors**2))),
            "r2": float(1 - np.mean(errors**2) / (truth.astype(float).var() or np.nan)),
            "coverage": float(np.mean(np.abs(errors) <= Z_90 * prediction.spread)),
        }
    right = np.asarray(prediction.labels == truth, bool)
    return {
        "accuracy": float(right.mean()),
        "macro_f1": macro_f1(prediction.labels, truth),
        "calibration_error": calibration_error(prediction.confidence, right),
    }


def macro_f1(guesses: Array, truth: Array) -> float:
    """The mean F1 of the classes that occur in the truth."""
    number = {label: at for at, label in enumerate(dict.fromkeys(truth.tolist()))}
    size = len(number)
    true, guessed = (np.array([number.get(x, size) for x in side.tolist()]) for side in (truth, guesses))
    hits = np.bincount(true[true == guessed], minlength=size)
    return float(np.mean(2 * hits / (np.bincount(true) + np.bincount(guessed, minlength=size)[:size])))


def calibration_error(confidence: Array, right: Array) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / len(right))
