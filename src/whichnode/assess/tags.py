"""For tags: how well they are predicted, what the picks bought, and which answers look wrong."""

from dataclasses import replace

import numpy as np

from whichnode.arrays import Array
from whichnode.assess.audit import INDEPENDENCE, AuditSample, Baseline, Estimate
from whichnode.assess.progress import Progress, carried_on, later_picks
from whichnode.assess.snapshot import Snapshot
from whichnode.assess.suspects import MISTAKES
from whichnode.models.bayes import TagFit

DRAWS, FEW_HITS = 4_000, 3


def f1(snapshot: Snapshot, audit: AuditSample) -> tuple[Estimate, Baseline]:
    """F1 on the audit's population, and that of always giving the commonest tag and any on most nodes.

    Picks and finds change what is left. So the model's own expectation is taken over today's nodes, and the
    audit says how far off such expectations are, by a Bayesian bootstrap.
    """
    held_out = np.vstack([snapshot.odds(learner, nodes) for learner, nodes in audit.folds(snapshot)])
    sampled = snapshot.odds(snapshot.learner, snapshot.sample(pool=audit.population))
    values = snapshot.labels.values
    truth = np.where(values[audit.numbers] < 0, held_out, values[audit.numbers])
    # Two made-up nodes, with one more hit and one more miss than expected, keep a small audit humble.
    unseen = np.array([[2, 2], [0, 1]])
    weights = np.random.default_rng(0).dirichlet(np.append(INDEPENDENCE * audit.weights, [0.5, 0.5]), DRAWS)

    def draws(on_audit: Array, on_sample: Array) -> Array:
        surprises = np.vstack([_parts(on_audit, truth) - _parts(on_audit, held_out), unseen])
        shared, total = (_parts(on_sample, sampled).mean(axis=0) + weights @ surprises).T
        return np.asarray((shared / total.clip(min=1e-9)).clip(0, 1))

    rates = sampled.mean(axis=0)
    usual = (rates > 0.5) | (rates == rates.max())
    model, constant = draws(*map(snapshot.task.chosen, (held_out, sampled))), draws(usual, usual)
    found, lead = Estimate.of(model, len(audit)), Estimate.of(model - constant, len(audit))
    if (snapshot.task.chosen(held_out) * truth).sum() < FEW_HITS:
        found = replace(found, low=0.0)  # a bootstrap cannot tell how low it might be
    return found, Baseline(
        snapshot.label(usual * 1), float(np.median(constant)), lead.low > 0, lead.estimate > 0
    )


def progress(snapshot: Snapshot) -> Progress:
    """The squared error of the probabilities falls by their move's square, and its root half as fast."""
    now, then = (
        snapshot.sample_odds,
        snapshot.odds(snapshot.without(later_picks(snapshot)), snapshot.sample()),
    )
    moved = float(np.square(now - then).sum() / (now * (1 - now)).sum())
    return Progress(carried_on(moved / 2, snapshot), "cut the error by {}%")


def mistakes(snapshot: Snapshot) -> tuple[Array, Array]:
    """A mistake leaves a tag out, or adds one as often as it is true. Each answer's likeliest is fixed."""
    fit, values = snapshot.fit(TagFit), snapshot.labels.values
    odds = fit.calibrated(snapshot.default.scores(fit.targets))[:, : values.shape[1]]
    omitted, added = MISTAKES * odds, MISTAKES * fit.rates[: values.shape[1]] * (1 - odds)
    chances = np.where(values == 1, added / (added + odds), omitted / (omitted + 1 - odds)) * (values >= 0)
    rows, worst = np.arange(len(values)), chances.argmax(axis=1)
    suggested = values.copy()
    suggested[rows, worst] = odds[rows, worst] > 0.5
    return chances[rows, worst], np.where(values < 0, values, suggested)


def _parts(chosen: Array, truth: Array) -> Array:
    """For each node, F1's numerator and denominator. The truth may be probabilities."""
    return np.column_stack([2 * (chosen * truth).sum(axis=1), (chosen + truth).sum(axis=1)])
