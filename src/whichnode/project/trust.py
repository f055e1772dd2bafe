"""How far to trust a project: an assessment of its answers, joined to the audit draws in its log."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from whichnode.assess import Assessment
from whichnode.learner import Learner

if TYPE_CHECKING:
    from whichnode.project.project import Project

DOUBTFUL = 0.5  # the chance of a slip from which `status` counts an answer as suspect

# A ledger keeps one learner for as long as its answers and draws stay the same.
_assessments: WeakKeyDictionary[Learner, Assessment] = WeakKeyDictionary()


def drawn(project: "Project") -> set[str]:
    """The nodes that an audit has drawn. Nobody who may answer one should see its prediction."""
    return {node for audit in project.audits() for node in audit.nodes}


def assess(project: "Project") -> Assessment:
    with project._ledger.reading() as state:
        learner = project._ledger.learner(state)
        if learner not in _assessments:
            confirmed = [node for node in project.confirmed() if node in learner.graph.ids]
            _assessments[learner] = Assessment(
                learner, project.audited(), chances=project.audit_chances(), confirmed=confirmed
            )
        return _assessments[learner]


def summary(project: "Project") -> dict[str, Any]:
    """The part of `Project.status` that docs/trust.md describes."""
    found = assess(project)
    figures = {"accuracy": found.accuracy, "error": found.error}
    baseline, measure = found.baseline, "error" if found.error else "accuracy"
    return {
        **{
            name: figure and {"estimate": figure.estimate, "low": figure.low, "high": figure.high}
            for name, figure in figures.items()
        },
        "baseline": baseline
        and {"label": baseline.label, measure: baseline.estimate, "beaten": baseline.beaten},
        "audited": found.audited,
        "left_out": found.left_out,
        "notes": found.notes if found.no_estimate else found.notes + _unanswerable(project),
        "advice": asdict(found.advice),
        "suspects": sum(suspect.chance >= DOUBTFUL for suspect in found.suspects),
        "reliance": found.reliance,
        "relies_on": found.relies_on,
    }


def explanations(project: "Project", nodes: list[str], n: int = 5) -> list[dict[str, Any]]:
    """What the model makes of each node and why. Of an audit node, nothing that could sway an answer."""
    found, hidden = assess(project), drawn(project)
    guess = found.learner.predict(nodes)  # one fit serves all, whoever answers meanwhile
    trust = ("confidence", guess.confidence) if guess.spread is None else ("spread", guess.spread)

    def explanation(node: str, label: Any, source: str, sureness: float) -> dict[str, Any]:
        if node in hidden:
            reason = "It was drawn at random to measure the model, so no prediction is shown."
            return {"audit": True, "why": reason, "prediction": None, "influences": []}
        return {
            "audit": False,
            "why": None if source == "human" else found.why_asked(node).reason,
            "prediction": None if label is None else {"label": label, "source": source, trust[0]: sureness},
            "influences": [asdict(influence) for influence in found.why_predicted(node, n)],
        }

    return list(map(explanation, nodes, guess.labels.tolist(), guess.sources.tolist(), trust[1].tolist()))


def _unanswerable(project: "Project") -> list[str]:
    """A note if the audit's answers are no fair sample because some of its nodes got none."""
    nodes, labels, skipped = drawn(project), project.labels(), set(project.skipped())
    missing = sum(labels[node] is None if node in labels else node in skipped for node in nodes)
    note = (
        f"{missing:,} of the {len(nodes):,} audit nodes were skipped or are tied. "
        "The figure speaks only for nodes that can be answered."
    )
    return [note] if missing else []
