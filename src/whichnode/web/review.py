"""The lists of the Review view."""

from typing import Any

from whichnode.project import Project
from whichnode.web.cards import Cards


def review_lists(project: Project, cards: Cards, limit: int) -> dict[str, Any]:
    lists: dict[str, list[dict[str, Any]]] = {
        "suspects": [
            vars(suspect) | {"suggested_id": cards.class_id(suspect.suggested)}
            for suspect in project.assess().suspects
        ],
        "conflicts": [{"node": node} for node in project.conflicts()],
        "skipped": [{"node": node} for node in reversed(project.skipped())],
        "history": [
            {name: getattr(answer, name) for name in ("node", "label", "who", "at", "reason")}
            for answer in sorted(project.answers(), key=lambda answer: -answer.id)
        ],
    }

    def described(row: dict[str, Any]) -> dict[str, Any]:
        return (
            row
            | cards.brief(row["node"])
            | {"answers": cards.answers(row["node"]), "revision": cards.revision}
        )

    return {
        name: {"total": len(rows), "rows": [*map(described, rows[:limit])]} for name, rows in lists.items()
    }
