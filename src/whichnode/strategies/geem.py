"""GEEM (Regol, Pal, Zhang and Coates 2020, "Active Learning on Attributed Graphs via Graph Cognizant Logistic
Regression and Preemptive Query Generation").

It retrains a one-versus-rest logistic regression on Z for every candidate and every label, and picks the node
with the least expected error afterwards. Within a batch it is the pre-emptive variant: a pick counts as
labelled with its predicted class.

Departures: Z is cut to 128 axes, the penalty is that of our SGC, and classes are not reweighted.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from whichnode.arrays import Array, row_blocks, squared_norms
from whichnode.bayes.logistic import fit_sigmoids, sigmoid
from whichnode.models.features import embedding
from whichnode.models.options import check_counts
from whichnode.models.sgc import design
from whichnode.progress import track
from whichnode.strategies.base import Round
from whichnode.strategies.parts.picking import shortlist

TOLERANCE = 1e-3  # on a refit's last step, which is about as large as the change of a logit


@dataclass(frozen=True, kw_only=True)
class GEEM:
    """Expected error minimisation by retraining.

    Args:
        sample: How many random candidates are scored for each pick; None for the whole pool.
        risk_sample: On how many random unlabelled nodes the error is measured; None for all.
    """

    model: ClassVar[str] = "sgc"
    needs_classes: ClassVar[bool] = True
    sample: int | None = 50
    risk_sample: int | None = 1000

    def __post_init__(self) -> None:
        check_counts(sample=self.sample, risk_sample=self.risk_sample)

    def select(self, round: Round, size: int) -> Array:
        labels, points = round.labels, embedding(round.graph)
        if labels.n_classes < 2:
            return round.pool.sample(size, round.rng)
        unlabelled = np.setdiff1d(np.arange(len(points)), labels.nodes, assume_unique=True)
        judged = design(points[round.rng.permutation(unlabelled)[: self.risk_sample]])
        one_hot = np.eye(labels.n_classes, dtype=np.float32)
        rows, targets = design(points[labels.nodes]), one_hot[labels.values]
        picks, presumed = np.empty(0, np.int64), round.pending
        for _ in track(range(size), "Retraining for each pick"):
            if len(presumed):
                added = design(points[presumed])
                guesses = (added @ fit_sigmoids(rows, targets)).argmax(axis=1)
                rows, targets = np.vstack([rows, added]), np.vstack([targets, one_hot[guesses]])
            nodes = shortlist(round, self.sample and self.sample + len(picks), 1)
            nodes = nodes[~np.isin(nodes, picks)][: self.sample]
            presumed = nodes[[risks(rows, targets, design(points[nodes]), judged).argmin()]]
            picks = np.append(picks, presumed)
        return picks


def risks(rows: Array, targets: Array, candidates: Array, judged: Array) -> Array:
    """For each candidate, Σ_y p(y) · the mean over the judged rows of 1 − max p, after retraining with y."""
    weights = fit_sigmoids(rows, targets)
    chances = sigmoid(candidates @ weights) + 1e-12
    # On these axes the largest curvature that the labelled rows can have is one in every direction.
    energies, axes = np.linalg.eigh(rows.T.astype(float) @ rows)
    prior = 1 / (1 + energies / 4)
    rows, candidates, judged = (
        part @ (axes * prior**0.5).astype(np.float32) for part in (rows, candidates, judged)
    )
    start = (weights.T @ axes / prior**0.5).astype(np.float32)
    errors = np.empty_like(chances)
    for block in row_blocks(len(candidates), max(1, 2**17 // (len(start) * max(len(rows), len(judged))))):
        refits = _refits(rows, targets, prior.astype(np.float32), start, candidates[block])
        no, yes = sigmoid(refits.reshape(-1, rows.shape[1]) @ judged.T).reshape(*refits.shape[:3], -1)
        # Label y is a "yes" for the model of class y and a "no" for all others.
        top = no.max(axis=1, keepdims=True)
        leads = no == top
        second = np.where(leads.sum(axis=1, keepdims=True) > 1, top, (no * ~leads).max(axis=1, keepdims=True))
        total = no.sum(axis=1, keepdims=True) - no + yes
        errors[block] = 1 - (np.maximum(yes, np.where(leads, second, top)) / (total + 1e-12)).mean(axis=2)
    return np.asarray((chances * errors).sum(axis=1) / chances.sum(axis=1))


def _refits(rows: Array, targets: Array, prior: Array, start: Array, candidates: Array) -> Array:
    """The weights (2 × candidates × classes × width) with each candidate added as a "no", and as a "yes".

    All are trained together to convergence, by accelerated steps under the bound of ¼ on the curvature.
    """
    answers, added = np.arange(2, dtype=np.float32).reshape(2, 1, 1, 1), candidates[:, None, :]
    damping = 1 / (4 + squared_norms(candidates))[:, None, None]
    weights = ahead = np.tile(start, (2, len(candidates), 1, 1))
    for time in range(500):
        misfit = sigmoid(ahead.reshape(-1, rows.shape[1]) @ rows.T).reshape(-1, *targets.T.shape) - targets.T
        step = prior * ahead + (misfit.reshape(-1, len(rows)) @ rows).reshape(ahead.shape)
        step += (sigmoid(ahead @ added.mT) - answers) * added
        step -= damping * (step @ added.mT) * added
        earlier, weights = weights, ahead - step
        if np.abs(step).max() < TOLERANCE:
            break
        ahead = weights + time / (time + 3) * (weights - earlier)
    return weights
