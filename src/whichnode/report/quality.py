"""How good the predictions are: overall, for a class that is sought, class by class, and over time."""

from collections.abc import Mapping
from typing import Any

from matplotlib.axes import Axes

from whichnode.assess.wording import MEASURES, amount, share, shown, spelled
from whichnode.io.table import counted
from whichnode.markup import Html, el, shortened, table
from whichnode.report.parts import Subject, bar, figure, interval_bar, note, section, tile, verdict
from whichnode.report.plots import GREY, PALETTE, curve, svg

MOST_ROWS = 100
UNMEASURED = el("p", "Not measured", class_="verdict")
CURVE = 8.6, 2.9  # inches


def headline(subject: Subject) -> Html:
    status = subject.status
    labelled = tile(
        "Labelled",
        el(
            "p", el("b", f"{status['labelled']:,}"), " ", el("small", f"of {status['nodes']:,}"), class_="big"
        ),
        bar(0, status["labelled"] / status["nodes"]),
        note(
            status["conflicts"] and f"People disagree on {counted(status['conflicts'], 'node')}.",
            status["suspects"] and f"The model doubts {counted(status['suspects'], 'answer')}.",
            status["skipped"] and f"Skipped: {status['skipped']:,}.",
            status["audit_open"] and f"The audit waits for {counted(status['audit_open'], 'answer')}.",
        ),
    )
    tiles = el("div", labelled, _overall(subject), verdict(status["advice"]), class_="tiles")
    return el("section", tiles, status["baseline"] and note(*status["notes"]))


def _overall(subject: Subject) -> Html:
    status, measure = subject.status, subject.assessment.learner.task.measure
    (title, show), found, baseline = MEASURES[measure], status[measure], status["baseline"]
    if not found:
        return tile(title, UNMEASURED, note(*status["notes"]))
    top = 1 if show is share else 1.1 * max(found["high"], baseline[measure]) or 1
    return tile(
        title if baseline["beaten"] else f"{title}: no proven gain",
        el("p", figure(found, show), class_="big"),
        interval_bar(found, top),
        note(
            f"On unlabelled nodes, from {counted(status['audited'], 'audit answer')}.",
            f"Always answering “{shortened(shown(baseline['label']), 40)}” gives {show(baseline[measure])}.",
        ),
        class_=None if baseline["beaten"] else "doubtful",
    )


def search(subject: Subject, name: str) -> Html:
    advice, tally = subject.status["finding"][name], subject.status["by_class"][name]
    reviews, members = zip(*advice["curve"], strict=True)
    found = tile(
        "Found",
        el("p", el("b", f"{tally['found']:,}"), class_="big"),
        note(f"{members[-1]:,} of them in {counted(reviews[-1], 'review')}, audits included."),
    )
    size = tally["left"] and el("p", _tallied(tally, "left"), class_="big")
    left = tile("Still to find", size or UNMEASURED, note(tally["note"]))
    plot = reviews[-1] > 0 and svg(
        lambda axes: curve(axes, reviews, members, "Reviews", amount, subject.colour(name)),
        "Members found against reviews",
        CURVE,
    )
    return el(
        "section",
        el("h2", "The search for ", el("bdi", name)),
        el("div", found, left, verdict(advice), class_="tiles"),
        plot and el("figure", el("figcaption", "Members found"), plot),
    )


def by_class(subject: Subject) -> Html | None:
    if not (names := subject.classes[:MOST_ROWS]):
        return None
    counts, tallies = subject.status["classes"], subject.status["by_class"]
    measured = {name: tallies[name] for name in names if name in tallies and tallies[name]["left"]}
    lacks = dict.fromkeys(tallies[name]["note"] for name in names if name in tallies and name not in measured)
    remarks = [
        len(tallies) < len(counts) and "With so many classes, only those that are sought are measured.",
        len(names) < len(counts) and f"{len(counts) - len(names):,} classes with fewer answers are left out.",
    ]
    if not measured:
        most = max(counts.values()) or 1
        rows = [(subject.named(name), f"{counts[name]:,}", bar(0, counts[name] / most)) for name in names]
        lead = "No class is measured. " + " ".join(list(lacks)[: any(counts.values())])
        return section(
            "Class by class", lead, table(("Class", "Answers", ""), rows, class_="counts"), note(*remarks)
        )
    lines = [(subject.named(name), f"{counts[name]:,}", *_figures(measured.get(name))) for name in names]
    vague = any(tally["note"] for tally in measured.values())
    return section(
        "Class by class",
        "Among the unlabelled nodes. Precision is the share of a class's predictions that are right, and "
        "recall the share of its members that are predicted.",
        table(("Class", "Answers", "Members left", "Precision", "Recall"), lines, class_="classes"),
        note(
            vague and "A grey range: the audit is too small to tell more.",
            lacks and f"–: {' '.join(lacks)}",
            *remarks,
        ),
        class_="long" if len(names) > 15 else None,
    )


def _figures(tally: Mapping[str, Any] | None) -> list[Any]:
    if tally is None:
        return ["–"] * 3
    return [_tallied(tally, "left"), *(_share(tally, kind) for kind in ("precision", "recall"))]


def _share(tally: Mapping[str, Any], kind: str) -> Html:
    if not tally[kind]:
        return el("small", "none predicted")
    return el(
        "div", _tallied(tally, kind), interval_bar(tally[kind]), class_=kind in tally["vague"] and "vague"
    )


def _tallied(tally: Mapping[str, Any], kind: str) -> Html:
    """The estimate of a vague figure means nothing, so it has only its interval."""
    show = amount if kind == "left" else share
    if kind in tally["vague"]:
        return el("span", spelled(tally[kind], show)[1], class_="vague")
    return figure(tally[kind], show)


def learning(subject: Subject) -> Html | None:
    status, measure = subject.status, subject.assessment.learner.task.measure
    if len(points := subject.assessment.learning_curve()) < 2:
        lack = subject.assessment.no_estimate or "It takes answers beyond those of the audit."
        return section("Learning curve", f"There is none. {lack}") if status["labelled"] else None
    (title, show), answers, figures = MEASURES[measure], list(points), list(points.values())

    def draw(axes: Axes) -> None:
        low, high = [each.low for each in figures], [each.high for each in figures]
        axes.fill_between(answers, low, high, color=PALETTE[0], alpha=0.14, lw=0)
        axes.axhline(plain := status["baseline"][measure], color=GREY, ls=(0, (4, 3)), lw=1.1)
        ticks = "{:.0%}".format if show is share else amount
        curve(axes, answers, [each.estimate for each in figures], "Answers", ticks, PALETTE[0])
        axes.text(1.015, plain, "Always one\nanswer", transform=axes.get_yaxis_transform(), va="center")
        axes.margins(y=0.12)
        bottom, top = axes.get_ylim()
        axes.set_ylim(max(bottom, 0), min(top, 1) if show is share else top)

    return section(
        "Learning curve",
        f"{title} on the same nodes, had labelling ended earlier. The band is the 90% interval.",
        el("figure", svg(draw, f"{title} against answers", CURVE)),
        note(f"Every point includes the {status['audited']:,} audit answers, and is measured by them."),
    )
