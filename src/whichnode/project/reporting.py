"""A project's report, from one moment of its log."""

from contextlib import closing
from pathlib import Path

from whichnode.assess.atlas import atlas
from whichnode.errors import InputError
from whichnode.io.files import Location
from whichnode.project import status, trust
from whichnode.project.folder import log_file
from whichnode.project.ledger import Ledger
from whichnode.project.migration import open_log


def write_report(folder: Path, path: Location, find: object, recall: float) -> None:
    from whichnode.report import parts, project

    file = Path(path).expanduser()
    # No sheet, and no file of a project, has such a name.
    if file.suffix.lower() not in (".html", ".htm") or file.is_dir() or not file.parent.is_dir():
        raise InputError(f"Cannot write {path}. Name a file that ends in .html, in a folder that exists.")
    log = open_log(log_file(folder))
    with closing(Ledger(folder, log)) as ledger:
        with log.in_memory():  # people may go on answering, and the sections still agree
            pass
        facts = status.status(ledger, find, recall)
        with ledger.reading() as state:
            found = trust.assessment(ledger, state)
            answers = [
                a for node in state.votes if node in ledger.graph(state).ids for a in state.answers(node)
            ]
            sample = atlas(found.learner, state.drawn)
        project.write_report(parts.Subject(folder.resolve().name, facts, found, answers, sample), path)
