"""Answers from a filled-in sheet, any other table, or a Label Studio export."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.names import ANSWER, ANSWER_HEADER, ID, first_named, name_key
from whichnode.io import labelstudio
from whichnode.io.changed_ids import resolve_id
from whichnode.io.files import File, is_location
from whichnode.io.labels import Spellings, label_key
from whichnode.io.limits import check_limit
from whichnode.io.numbers import exact_numbers, is_gap
from whichnode.io.sheets import unguard
from whichnode.io.sources import JSON, read_table
from whichnode.io.table import Table, listed

SKIPS = ("?", "skip")


@dataclass(frozen=True)
class Answer:
    """`label` is None for a skip. `who` is None unless the file says who answered."""

    node: str
    label: Any
    skipped: bool
    line: int
    who: str | None = None


class Answers(list[Answer]):
    """The rows that have an answer. `open` counts those with an empty label."""

    def __init__(self, rows: Iterable[Answer] = (), open: int = 0, notices: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self.open, self.notices = open, list(notices)


def read_answers(
    source: Any,
    ids: Collection[str] | None = None,
    *,
    asked: Iterable[str] = (),
    classes: Iterable[str] = (),
    regression: bool = False,
    id_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Answers:
    """Read and check every row; one bad row refuses them all.

    Args:
        source: A path, "-" for standard input, or a frame.
        ids: The graph's ids. An id that is not among them is refused, with its likely original.
        asked: The ids of the open questions, which expose a changed id that happens to be another node's.
        classes: The known classes, whose spelling a label takes if it differs only in case or spacing.
        regression: Whether labels are numbers.
    """
    table = _table(File(source, encoding) if is_location(source) else source, sheet)
    if table.header == "doubtful" and ids is not None and table.names[0] in ids:
        table = table.headerless()
    if not table.names:
        return Answers()
    id_at, label_at = _columns(table, id_column, label_column)
    nodes, written = table.texts(id_at), [unguard(label) for label in table.texts(label_at)]
    spell = Spellings(classes)
    skipped = _skips(table, written, spell)
    given = [row for row, label in enumerate(written) if label.strip() and not skipped[row]]
    labels: dict[int, Any]
    if regression:
        numbers = exact_numbers(
            [written[row] for row in given], table.separator, "answer", lambda at: table.where(given[at])
        )
        labels = {row: number for row, number in zip(given, numbers, strict=True) if number == number}
    else:
        labels = {row: spell(_checked(written[row], table, row)) for row in given}
        check_limit("classes", len(spell), f"With {table.name}, the project")

    asked, present = set(asked), set(nodes)
    absent, people = asked - present, _people(table)
    answers: dict[tuple[str, str | None], Answer] = {}
    for row, node in enumerate(nodes):
        if row not in labels and not skipped[row]:
            continue
        if not node:
            raise InputError(
                f"{table.where(row)}: the answer {written[row]!r} has no id. Add it, or delete the row."
            )
        if ids is None:
            node = unguard(node)
        elif node not in asked or node not in ids:
            node = resolve_id(node, ids, absent, table.where(row))
        answer = Answer(node, labels.get(row), skipped[row], table.line(row), people[row] or None)
        earlier = answers.setdefault((node, answer.who), answer)
        if earlier.skipped:
            answers[node, answer.who] = answer
        elif earlier.label != answer.label and not answer.skipped:
            if node not in asked or not absent:
                hint = ""
            else:
                hint = (
                    f" A spreadsheet may have changed an id: {listed(sorted(absent), 3)} is not in the file."
                )
            raise InputError(
                f"{table.where(row)}: node {node!r} is {answer.label!r} here and {earlier.label!r} on "
                f"{table.unit} {earlier.line}. Keep one of the two.{hint}"
            )
    return Answers(answers.values(), len(nodes) - len(labels) - sum(skipped), table.notices)


def _table(source: Any, sheet: str | None) -> Table:
    if isinstance(source, File) and source.format in JSON and (tasks := labelstudio.full_export(source)):
        return tasks
    return labelstudio.flat_export(read_table(source, ANSWER_HEADER, sheet=sheet))


def _columns(table: Table, id_column: str | None, label_column: str | None) -> tuple[int, int]:
    id_at = table.find(id_column) if id_column else first_named(table.names, ID)
    label_at = table.find(label_column) if label_column else first_named(table.names, ANSWER)
    if len(table.names) == 2 and (id_at is None or label_at is None):
        id_at = id_at if id_at is not None else 0 if label_at is None else 1 - label_at
        label_at = 1 - id_at
    if id_at is None or label_at is None or id_at == label_at:
        missing = "id" if id_at is None else "label"
        raise InputError(
            f"{table.name} has no {missing} column, only {listed(table.names)}. "
            "Name the two columns id and label."
        )
    return id_at, label_at


def _skips(table: Table, labels: list[str], classes: Spellings) -> list[bool]:
    column = first_named(table.names, ["skipped"])
    flags = [""] * len(labels) if column is None else table.texts(column)
    return [
        (label_key(label) in SKIPS and label not in classes)
        or (not label and flag.casefold() in ("true", "yes", "1"))
        for label, flag in zip(labels, flags, strict=True)
    ]


def _people(table: Table) -> list[str]:
    """Who gave each answer, in an export of ours or of Label Studio's. A batch's own columns never say that."""
    keys = [name_key(name) for name in table.names]
    column = (
        first_named(table.names, ["who"]) if "skipped" in keys or "when" in keys or len(keys) == 3 else None
    )
    return [""] * len(table) if column is None else [unguard(name) for name in table.texts(column)]


def _checked(label: str, table: Table, row: int) -> str:
    if label.startswith("#") and is_gap(label):
        raise InputError(
            f"{table.where(row)}: the label {label!r} is a spreadsheet's error. Correct or clear it."
        )
    return label
