"""How far to trust a project: an assessment of its answers, joined to the audit draws in its log."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from whichnode.assess import Assessment
from whichnode.learner import Learner

if TYPE_CHECKING:
    from whichnode.project.project import Project

DOUBTFUL = 0.5  # the chance of a slip from which `status` counts an answer as suspect

# A project keeps one learner for as long as its answers and draws stay the same.
_assessments: WeakKeyDictionary[Learner, Assessment] = WeakKeyDictionary()


def drawn(project: "Project") -> set[str]:
    """The nodes that an audit has drawn. Nobody who may answer one should see its prediction."""
    return {node for audit in project.audits() for node in audit.nodes}


def assess(project: "Project") -> Assessment:
    return _assessment(project, project.learner())


def summary(project: "Project") -> dict[str, Any]:
    """The part of `Project.status` that docs/trust.md describes."""
    found = assess(project)
    figures = {"accuracy": found.accuracy, "error": found.error}
    return {
        **{
            name: figure and {"estimate": figure.estimate, "low": figure.low, "high": figure.high}
            for name, figure in figures.items()
        },
        "audited": found.audited,
        "notes": [found.no_estimate] if found.no_estimate else _caveats(project),
        "advice": asdict(found.advice),
        "suspects": sum(suspect.chance >= DOUBTFUL for suspect in found.suspects),
        "reliance": found.reliance,
        "relies_on": found.relies_on,
    }


def explanations(project: "Project", nodes: list[str], n: int = 5) -> list[dict[str, Any]]:
    """What the model makes of each node and why. Of an audit node, nothing that could sway an answer."""
    learner, hidden = project.learner(), drawn(project)  # one fit serves all, whoever answers meanwhile
    found, guess = _assessment(project, learner), learner.predict(nodes)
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


def _assessment(project: "Project", learner: Learner) -> Assessment:
    if learner not in _assessments:
        audited = [node for node in drawn(project) if node in learner.graph.ids]
        _assessments[learner] = Assessment(learner, audited)
    return _assessments[learner]


def _caveats(project: "Project") -> list[str]:
    """What keeps the audit's answers from being a fair sample of today's unlabelled nodes."""
    audits, labels, version = project.audits(), project.labels(), project.settings["graph"]
    nodes, skipped = [node for audit in audits for node in audit.nodes], set(project.skipped())
    missing = sum(labels[node] is None if node in labels else node in skipped for node in nodes)
    older = sum(node in labels for audit in audits if audit.graph != version for node in audit.nodes)
    caveats = {
        f"{missing:,} of the {len(nodes):,} audit nodes were skipped or are tied. "
        "The figure speaks only for nodes that can be answered.": missing,
        f"{older:,} audit answers were drawn before the graph was updated. "
        "If the nodes added since are of another kind, audit again.": older,
    }
    return [text for text, count in caveats.items() if count]
