"""What a project's report is made from, and the pieces that its sections share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from whichnode.assess import Assessment
from whichnode.assess.wording import share, spelled
from whichnode.markup import Html, el, joined
from whichnode.report.plots import PALETTE

MUTED = "#a3acba"  # for the classes beside one that is sought


class Given(Protocol):
    """One person's standing answer for a node."""

    @property
    def who(self) -> str: ...
    @property
    def at(self) -> str: ...
    @property
    def reason(self) -> str: ...


@dataclass(frozen=True)
class Subject:
    """A project at one moment. Every figure that `status` has is taken from there."""

    name: str
    status: Mapping[str, Any]
    assessment: Assessment
    answers: Sequence[Given]
    atlas: Mapping[str, Any]

    @cached_property
    def classes(self) -> list[str]:
        """Those that are sought, then those with the most answers."""
        counts, sought = self.status["classes"], self.status["finding"]
        return sorted(counts, key=lambda name: (name not in sought, -counts[name]))

    @property
    def only_searches(self) -> bool:
        """Whether nobody has set out to label everything, so that figures on that would only confuse."""
        picked = self.assessment.learner.labels.picks.any()
        return bool(self.status["finding"]) and not picked and not self.status["audited"]

    def colour(self, name: str) -> str:
        """Its own, or one for all where there are too many classes to tell apart."""
        if self.status["finding"] and name not in self.status["finding"]:
            return MUTED
        return PALETTE[self.classes.index(name) if len(self.classes) <= len(PALETTE) else 0]

    def named(self, name: str) -> Html:
        dot = len(self.classes) <= len(PALETTE) and el("i", style=f"background: {self.colour(name)}")
        return el("span", dot, el("bdi", name), class_="name")


def section(title: Any, lead: Any, *content: Any, class_: str | None = None) -> Html:
    return el("section", el("h2", title), el("p", lead, class_="lead"), content, class_=class_)


def note(*sentences: Any) -> Html | None:
    text = " ".join(filter(None, sentences))
    return el("p", text, class_="note") if text else None


def figure(found: Mapping[str, float], show: Callable[[float], str] = share) -> Html:
    """An estimate is never shown without its interval."""
    estimate, interval = spelled(found, show)
    return joined([el("b", estimate), " ", el("small", f"({interval})")])


def bar(low: float, high: float, point: float | None = None) -> Html:
    """A stretch of a track from 0 to 1. With a point, it is an interval around that."""
    stretch = el("span", style=f"left: {low:.1%}; width: {high - low:.1%}")
    if point is None:
        return el("div", stretch, class_="bar")
    return el("div", stretch, el("i", style=f"left: {point:.1%}"), class_="bar interval")


def interval_bar(found: Mapping[str, float], top: float = 1) -> Html:
    return bar(found["low"] / top, found["high"] / top, found["estimate"] / top)


def tile(title: str, *content: Any, class_: str | None = None) -> Html:
    return el("div", el("h3", title), content, class_=class_)


def verdict(advice: Mapping[str, Any]) -> Html:
    """Its reason is "Verdict: details."."""
    heading, _, details = advice["reason"].partition(": ")
    said = el("p", heading.rstrip("."), class_="verdict" + " up" * advice["stop"])
    return tile("Advice", said, note(details if details.startswith("whichnode") else capitalised(details)))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
