"""How far to trust a project: an assessment of its answers, joined to the audit draws in its log."""

from dataclasses import asdict
from typing import Any, Protocol

from whichnode.assess import Assessment
from whichnode.project import auditing
from whichnode.project.ledger import Ledger
from whichnode.project.state import State


class _Assessed(Protocol):
    def assess(self) -> Assessment: ...


def assess(project: _Assessed) -> Assessment:
    """The same as `project.assess()`."""
    return project.assess()


def assessment(ledger: Ledger, state: State) -> Assessment:
    """It is made once for as long as the answers and the draws stay the same."""

    def make() -> Assessment:
        learner = ledger.learner(state)
        confirmed = [node for node in state.confirmations() if node in learner.graph.ids]
        audited, chances = auditing.audited(state, learner.graph), auditing.chances(ledger, state)
        scored = auditing.scored(state, learner.graph)
        return Assessment(learner, audited, chances=chances, scored=scored, confirmed=confirmed)

    return ledger.derived("assessment", state, make)


def explanations(
    ledger: Ledger, nodes: list[str], n: int, earlier: Assessment | None = None
) -> list[dict[str, Any]]:
    """An `earlier` assessment saves a fit. It serves if nothing was ever said of these nodes."""
    with ledger.reading() as state:
        found = earlier if earlier and not state.said.keys() & nodes else assessment(ledger, state)
        hidden = set(nodes) & state.drawn.keys()
        sought = {node: state.sought(state.reserved[node]) for node in nodes if node in state.reserved}
    return explained(found, nodes, n, hidden, sought)


def explained(
    found: Assessment, nodes: list[str], n: int, hidden: set[str], sought: dict[str, str | None]
) -> list[dict[str, Any]]:
    guess = found.learner.predict(nodes)  # one fit serves all, whoever answers meanwhile
    trust = ("confidence", guess.confidence) if guess.spread is None else ("spread", guess.spread)
    worths = dict(zip(nodes, found.why_each_asked(nodes), strict=True))

    def why(node: str) -> str:
        if name := sought.get(node):
            return f"It was chosen in the search for {name!r}."
        return worths[node].reason

    def explanation(node: str, label: Any, source: str, sureness: float) -> dict[str, Any]:
        if node in hidden:
            reason = "It was drawn at random to measure the model, so no prediction is shown."
            return {"audit": True, "why": reason, "prediction": None, "influences": [], "opinions": []}
        return {
            "audit": False,
            "why": None if source == "human" else why(node),
            "prediction": None if label is None else {"label": label, "source": source, trust[0]: sureness},
            "influences": [asdict(influence) for influence in found.why_predicted(node, n)],
            "opinions": [asdict(opinion) for opinion in found.opinions(node)],
        }

    return list(map(explanation, nodes, guess.labels.tolist(), guess.sources.tolist(), trust[1].tolist()))
