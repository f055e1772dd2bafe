"""A project's report, for someone who has not seen the project. docs/report.md describes it."""

from datetime import UTC, datetime
from importlib.metadata import version

from whichnode.io.files import Location
from whichnode.io.table import counted
from whichnode.markup import el
from whichnode.report import inputs, maps, quality
from whichnode.report.document import stylesheet, write_document
from whichnode.report.parts import Subject, note

TERMS = (
    "A node is one of the things that get a label. An audit is a random sample of answers, and the only "
    "source of the figures on quality. The range beside a figure is its 90% interval: about one in ten such "
    "ranges misses the truth."
)


def write_report(subject: Subject, path: Location) -> None:
    status = subject.status
    sizes = [counted(status[f"{noun}s"], noun) for noun in ("node", "edge", "feature") if status[f"{noun}s"]]
    limited = status["candidates"] < status["nodes"]
    caveats = note(
        limited and f"Questions and audits are limited to {counted(status['candidates'], 'node')}.",
        *(status["added"]["notes"] if status["added"] else []),
    )
    header = el(
        "header",
        el("p", f"Labelling report · {datetime.now(UTC):%Y-%m-%d}", class_="kicker"),
        el("h1", el("bdi", subject.name)),
        el("p", " · ".join(sizes)),
        caveats,
    )
    sections = [
        [quality.search(subject, name) for name in status["finding"]],
        None if subject.only_searches else quality.headline(subject),
        quality.by_class(subject),
        inputs.amounts(subject),
        None if subject.only_searches else quality.learning(subject),
        maps.atlas(subject),
        inputs.people(subject),
        inputs.reliance(subject),
        inputs.graph(subject),
    ]
    method = ", ".join(filter(None, (status["task"], status["strategy"], status["model"])))
    footer = el("footer", el("p", TERMS), el("p", f"Made by whichnode {version('whichnode')} ({method})."))
    body = header, el("main", sections), footer
    write_document(path, f"{subject.name}: labelling report", stylesheet("project"), body)
