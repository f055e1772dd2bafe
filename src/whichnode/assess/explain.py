"""Why a node is worth asking about, and why it is predicted as it is."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whichnode.arrays import Array, squared_norms
from whichnode.assess.snapshot import Snapshot

ALIKE = 0.3  # the posterior correlation from which one node's answer says much about another


@dataclass(frozen=True)
class Worth:
    """What an answer for a node would bring.

    Attributes:
        torn_between: The two classes that the model cannot tell apart here, if there are such.
        unknown: The share of the node's prior variance that the answers so far leave.
        reach: About how many unlabelled nodes would learn much from the answer.
    """

    torn_between: list[Any]
    unknown: float
    reach: int
    reason: str


@dataclass(frozen=True)
class Influence:
    """One answer's weight in a prediction: the node's scores are the sum of weight × answer."""

    node: Any
    label: Any
    weight: float


@dataclass(frozen=True)
class Opinion:
    """What a fitted source or a source of hints says of a node, and how much of that goes into its scores."""

    source: str
    label: Any
    weight: float


def why_asked(snapshot: Snapshot, positions: Array) -> list[Worth]:
    torn = snapshot.default.fit.torn_between(positions)
    return [_worth(snapshot, *each) for each in zip(positions.tolist(), torn, strict=True)]


def _worth(snapshot: Snapshot, position: int, torn: list[int]) -> Worth:
    fit, (sample, rows, variances) = snapshot.default.fit, snapshot.probes
    row = fit.rows(np.array([position]))
    direction = fit.posterior.times(row)[0]
    variance = max(float(direction @ row[0]), 1e-12)
    unknown = min(variance / max(float(squared_norms(row)[0]), 1e-12), 1.0)
    alike = (rows @ direction > ALIKE * np.sqrt(variance * variances)) & (sample != position)
    reach = int(float(f"{alike.sum() * len(snapshot.pool) / max(len(alike), 1):.2g}"))
    names = [snapshot.modelled[number] for number in torn]

    sentences = [f"The model is torn between {names[0]} and {names[1]}."] if names else []
    if unknown > 0.75:
        sentences.append("Few answers so far are for nodes like it.")
    if reach:
        sentences.append(f"Its answer would inform about {reach:,} similar node{'s' * (reach > 1)}.")
    return Worth(
        names, unknown, reach, " ".join(sentences) or "Its answer would mostly settle this node alone."
    )


def why_predicted(snapshot: Snapshot, position: int, n: int) -> list[Influence]:
    nodes, weights = snapshot.labels.nodes, snapshot.default.weights(position)
    # A negative weight only corrects for an overlap between answers, so those come last.
    heaviest = [each for each in np.argsort(-weights)[: n + 1] if nodes[each] != position][:n]
    return [Influence(*snapshot.answer(int(each)), float(weights[each])) for each in heaviest]


def opinions(snapshot: Snapshot, position: int) -> list[Opinion]:
    said = snapshot.default.fit.said_of(position)
    heaviest_first = sorted(said, key=lambda each: -each[2])
    return [Opinion(source, snapshot.label(value), weight) for source, value, weight in heaviest_first]
