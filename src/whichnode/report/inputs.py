"""What went in: who answered, what the model relies on, and the graph."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from whichnode.assess.assessment import RELIANCE, SLIGHT
from whichnode.assess.wording import amount
from whichnode.io.table import counted
from whichnode.markup import Html, el, table
from whichnode.report.parts import Given, Subject, bar, capitalised, note, section, tile

MOST_PEOPLE = 30
REASONS = {  # a column's heading, and what it means
    "strategy": ("Picked", "chosen by whichnode to teach the model"),
    "find": ("Sought", "chosen as likely members of a class"),
    "audit": ("Audit", "drawn at random to measure the model"),
    "volunteered": ("Volunteered", "answered without being asked"),
    "imported": ("Imported", "labels that were already there"),
}
QUARTERS = {"Lowest": 0, "Lower quarter": 0.25, "Median": 0.5, "Upper quarter": 0.75, "Highest": 1}


def people(subject: Subject) -> Html | None:
    if not subject.answers:
        return None
    given: dict[str, list[Given]] = defaultdict(list)
    for answer in subject.answers:
        given[answer.who].append(answer)
    busiest = sorted(given, key=lambda who: -len(given[who]))
    groups = [(el("bdi", who), given[who]) for who in busiest[:MOST_PEOPLE]]
    if others := busiest[MOST_PEOPLE:]:
        groups.append((el("i", counted(len(others), "other")), [a for who in others for a in given[who]]))
    reasons = [reason for reason in REASONS if any(answer.reason == reason for answer in subject.answers)]

    def row(name: Html, answers: list[Given]) -> list[Any]:
        counts = [sum(answer.reason == reason for answer in answers) for reason in reasons]
        days = sorted({answer.at[:10] for answer in answers})
        when = " to ".join(dict.fromkeys([days[0], days[-1]]))
        return [
            name,
            el("b", f"{len(answers):,}"),
            *(f"{n:,}" if n else "–" for n in counts),
            el("small", when),
        ]

    header = ["Name", "Answers", *(REASONS[reason][0] for reason in reasons), "When"]
    return section(
        "Who labelled",
        f"{subject.status['labelled']:,} of the {counted(subject.status['nodes'], 'node')} have an answer.",
        el("div", table(header, [row(*group) for group in groups], class_="people"), class_="scroll"),
        note(*("{}: {}.".format(*REASONS[reason]) for reason in reasons)),
    )


def amounts(subject: Subject) -> Html | None:
    learner = subject.assessment.learner
    if learner.task.has_classes or not len(learner.labels):
        return None
    quarters = np.quantile(learner.labels.values, list(QUARTERS.values()))
    tiles = [
        tile(name, el("p", amount(x), class_="verdict")) for name, x in zip(QUARTERS, quarters, strict=True)
    ]
    lead = "The amounts that were given. They are no random sample of all nodes."
    return section("The answers", lead, el("div", tiles, class_="tiles five"))


def reliance(subject: Subject) -> Html | None:
    status, hints = subject.status, subject.assessment.hints
    if not status["labelled"] and not hints:
        return None
    sources = {RELIANCE[name]: part for name, part in status["reliance"].items()}
    tables = [
        _shares(("Evidence", "Share"), {capitalised(text): part for text, part in sources.items()}),
        _shares(("Relation", "Share"), status["relations"]),
        _shares(("Hints from", "Trust"), hints, least=0),
    ]
    lead = "The weight of each kind of evidence." + " No answer has tested it yet." * (not status["labelled"])
    if status["model"] not in (None, "bayes") or status["strategy"] != "doctor-plus":
        lead += " They are the default model's, whichever model makes this project's predictions."
    return section("What the model relies on", lead if any(tables) else f"On {status['relies_on']}.", tables)


def _shares(header: tuple[str, str], shares: Mapping[str, float], least: float = SLIGHT) -> Html | None:
    kept = sorted((each for each in shares.items() if each[1] >= least), key=lambda each: -each[1])
    rows = [(el("bdi", name), f"{part:.0%}", bar(0, min(part, 1))) for name, part in kept]
    return table((*header, ""), rows, class_="counts") if rows else None


def graph(subject: Subject) -> Html | None:
    graph = subject.assessment.learner.graph
    if graph.is_plain:
        return None
    kinds = [(el("bdi", name), f"{len(kind):,}") for name, kind in graph.kinds.items()]
    relations = [
        (
            [el("bdi", r.name), " ", el("small", el("bdi", r.source), " to ", el("bdi", r.target))],
            f"{len(r):,}",
        )
        for r in graph.relations
    ]
    return section(
        "The data",
        ["Labels go to the kind “", el("bdi", graph.kind.name), "”."],
        el("div", table(("Kind", "Nodes"), kinds), table(("Relation", "Edges"), relations), class_="pair"),
    )
