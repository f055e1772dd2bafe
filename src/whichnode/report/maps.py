"""The map, drawn: once in colours, or once for each class where colours would not tell them apart."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from whichnode.assess.wording import amount
from whichnode.markup import Html, el
from whichnode.report.parts import Subject, note, section
from whichnode.report.plots import PALETTE

WIDTH, HEIGHT, MARGIN = 800, 480, 12
PANELS = 12
SHADES = ("#f2c14e", "#78b86b", "#1f9e9a", "#3b6fc4", "#7c3aad")  # from low amounts to high

Point = Mapping[str, Any]
Layer = tuple[Html, str, list[Point]]  # an entry of the legend, its colour and its nodes


def atlas(subject: Subject) -> Html:
    points, task = subject.atlas["points"], subject.assessment.learner.task
    known = [point for point in points if point["label"] is not None]
    layers = _by_class(subject, known) if task.has_classes else _by_amount(known)
    whole = len(points) == subject.status["nodes"]
    lead = f"{'All' if whole else 'A sample of'} {len(points):,} nodes. Similar ones lie together."
    if layers and task.has_classes and (not task.exclusive or len(subject.classes) > len(PALETTE)):
        lead += " Each panel marks those that are answered or predicted to have one class."
        hidden = len(layers) > PANELS and f"{len(layers) - PANELS} classes with fewer answers have no panel."
        return section("The map", lead, _panels(points, layers[:PANELS]), note(hidden))
    links = "".join(f"M{_place(points[a])}L{_place(points[b])}" for a, b in subject.atlas["links"])
    answered = [point for point in known if point["answered"]]
    drawing = _canvas(
        "Nodes by their label",
        el("path", d=links, class_="links"),
        _dots(points, 7, class_="unknown"),
        # The rarest come last, and so lie on top.
        [_dots(own, 8, stroke=colour) for _, colour, own in sorted(layers, key=lambda each: -len(each[2]))],
        _dots(answered, 3, class_="answered"),
    )
    lead += " Colours are answers or predictions." * bool(known) + " A hole marks an answer." * bool(answered)
    return section("The map", lead, drawing, el("p", (entry for entry, _, _ in layers), class_="legend"))


def _by_class(subject: Subject, points: list[Point]) -> list[Layer]:
    members: dict[str, list[Point]] = {name: [] for name in subject.classes}
    for point in points:
        for name in subject.assessment.learner.task.classes_of(point["label"]):
            members.get(name, []).append(point)
    return [(subject.named(name), subject.colour(name), own) for name, own in members.items() if own]


def _by_amount(points: list[Point]) -> list[Layer]:
    """In fifths, so that a few huge amounts leave the others their colours."""
    values = np.array([point["label"] for point in points], float)
    fifths = np.searchsorted(np.sort(values), values) * len(SHADES) // max(len(values), 1)
    layers = []
    for fifth in np.unique(fifths):
        own, colour = np.flatnonzero(fifths == fifth), SHADES[fifth]
        span = " to ".join(dict.fromkeys(map(amount, (values[own].min(), values[own].max()))))
        entry = el("span", el("i", style=f"background: {colour}"), span, class_="name")
        layers.append((entry, colour, [points[at] for at in own]))
    return layers


def _panels(points: list[Point], layers: list[Layer]) -> Html:
    behind = el("svg", el("defs", _dots(points, 15, id="nodes", class_="unknown")), class_="hidden")
    panels = (
        el(
            "figure",
            _canvas("One class among all nodes", el("use", href="#nodes"), _dots(own, 19, stroke=colour)),
            el("figcaption", entry),
        )
        for entry, colour, own in layers
    )
    return el("div", behind, panels, class_="panels")


def _canvas(label: str, *content: Any) -> Html:
    box = f"{-MARGIN} {-MARGIN} {WIDTH + 2 * MARGIN} {HEIGHT + 2 * MARGIN}"
    return el("svg", content, viewBox=box, role="img", aria_label=label, class_="map")


def _dots(points: Iterable[Point], size: int, **attributes: str) -> Html:
    """One path for all: a line of no length with round ends is a dot."""
    strokes = "".join(f"M{_place(point)}h.01" for point in points)
    return el("path", d=strokes, stroke_width=size, **attributes)


def _place(point: Point) -> str:
    return f"{WIDTH * point['x']:.0f} {HEIGHT * point['y']:.0f}"
