"""Answers from a filled-in sheet, any other table, or a Label Studio export."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.names import ANSWER, ANSWER_HEADER, ID, INDEX, first_named, name_key
from whichnode.io.files import File, is_location
from whichnode.io.formats import format_of, read_table
from whichnode.io.labels import LabelReader, Spellings, label_key
from whichnode.io.labelstudio.exports import Export, is_export, is_flat
from whichnode.io.predicted import refuse_predictions
from whichnode.io.sheets import unguard
from whichnode.io.sheets.changed_ids import IdCheck
from whichnode.io.sheets.folded import unfolded_file, unfolded_rows
from whichnode.io.table import Line, Table, cell_text, listed
from whichnode.io.tags import with_tag_columns

SKIPS = ("?", "skip")
_EMPTY = ("", "nan", "NaN", "<NA>")  # a frame's empty cells, once it has turned them into text


@dataclass(frozen=True)
class Entry:
    """`label` is None for a skip. `who` is None unless the file says who answered."""

    node: str
    label: Any
    skipped: bool
    line: int
    who: str | None = None


class FilledSheet(list[Entry]):
    """The rows that have an answer. `open` counts those with an empty label.

    In an export of a project's answers, `audited` holds the nodes that an audit drew.
    """

    def __init__(self, rows: Iterable[Entry] = (), open: int = 0, notices: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self.open, self.notices = open, list(notices)
        self.audited: set[str] = set()


def read_answers(
    source: Any,
    ids: Collection[str] | None = None,
    *,
    asked: Iterable[str] = (),
    classes: Iterable[str] = (),
    regression: bool = False,
    tags: bool = False,
    unlabelled: Collection[str] | None = None,
    own_columns: Iterable[str] = (),
    today: Callable[[str], str] = str,
    id_column: str | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> FilledSheet:
    """Read and check every row; one bad row refuses them all.

    Args:
        source: A path, "-" for standard input, or a frame.
        ids: The graph's ids. An id that is not among them is refused, with its likely original.
        asked: The ids of the open questions, which expose a changed id that happens to be another node's.
        classes: The known classes, whose spelling a label takes if it differs only in case or spacing.
        regression: Whether labels are numbers, and `tags` whether each is any number of classes.
        unlabelled: For labels that were held beforehand, as in `LabelReader`.
        own_columns: The names of the nodes' columns, which a sheet may hold beside the answers.
        today: What a tag's column is called now, if the tag was renamed or merged.
    """
    classes, own_columns = list(classes), list(own_columns)
    spell = Spellings(classes)
    file = File(source, encoding) if is_location(source) else source
    table = answer_table(file, ids or (), sheet, spell, label_column, tags)
    if not table.names:
        return FilledSheet()
    if tags and not label_column:
        table.names = [name if name in own_columns else today(name) for name in table.names]
        table = with_tag_columns(table, label_column_of(table), spell, [*own_columns, id_column or ""])
    id_at, label_at = answer_columns(
        table, id_column, table.find(label_column) if label_column else None, ids or ()
    )
    table = table.without_total(lambda cells: ids is not None and cells[id_at] not in ids)
    nodes, written = table.texts(id_at), [unguard(label).strip() for label in table.texts(label_at)]
    skipped = skips(table, written, spell)
    given = {row: label for row, label in enumerate(written) if label not in _EMPTY and not skipped[row]}
    refuse_predictions(table, given, own_columns)
    from_project = {"who", "reason"} <= {*table.names}  # an export, in which each label is an answer
    labels = LabelReader(classes, regression, None if from_project else unlabelled, tags)(table, given)
    check, people = None if ids is None else IdCheck(ids, asked, nodes), _people(table)
    answers: dict[tuple[str, str], Entry] = {}
    for row in (row for row in range(len(table)) if row in labels or skipped[row]):
        if not (node := nodes[row]):
            raise InputError(f"{table.where(row)}: {written[row]!r} has no id. Add it, or delete the row.")
        node = check.node(node, partial(table.where, row)) if check else unguard(node)
        answer = Entry(node, labels.get(row), skipped[row], table.where(row).number, people[row] or None)
        if (earlier := answers.get((node, people[row]))) is None or earlier.skipped:
            answers[node, people[row]] = answer
        elif earlier.label != answer.label and not answer.skipped:
            raise InputError(
                f"{table.where(row)}: node {node!r} is {answer.label!r} here and {earlier.label!r} on "
                f"{table.where(row).unit} {earlier.line}. Keep one of the two."
            )
    found = FilledSheet(answers.values(), len(nodes) - len(labels) - sum(skipped), table.notices)
    if "reason" in table.names:
        reasons = table.texts(table.names.index("reason"))
        found.audited = {unguard(nodes[row]) for row in labels if reasons[row] == "audit"}
    return found


def answer_table(
    source: Any,
    ids: Collection[str],
    sheet: str | None,
    classes: Spellings,
    label_column: str | None,
    tags: bool,
) -> Table:
    table = _table(source, sheet, classes, label_column, tags)
    return table.headerless() if table.header == "doubtful" and table.names[0] in ids else table


def _table(source: Any, sheet: str | None, classes: Spellings, label_column: str | None, tags: bool) -> Table:
    if isinstance(source, File) and format_of(source) == "json":
        values = (value if isinstance(value, list) else [value] for _, value in source.json_values())
        if is_export(records := list(chain.from_iterable(values))):
            return _annotated(Export(source.name, records, classes, label_column), tags)
    elif (
        isinstance(source, File)
        and format_of(source) == "table"
        and (unfolded := unfolded_file(source)) is not None
    ):
        return unfolded
    table = read_table(source, ANSWER_HEADER, sheet=sheet)
    if not is_flat(table.names):
        return unfolded_rows(table)
    rows = zip(*map(table.texts, range(len(table.names))), strict=True)
    records = [dict(zip(table.names, row, strict=True)) for row in rows]
    return _annotated(Export(table.name, records, classes, label_column), tags)


def _annotated(export: Export, tags: bool) -> Table:
    notes, answer = export.annotations, export.tags if tags else export.answer
    rows = [(note.node, answer(note), note.skipped, note.who) for note in notes]
    columns = [[cell_text(row[at]) for row in rows] for at in range(4)]
    names = ["node_id", export.named or "label", "skipped", "who"]
    lines = [Line(export.name, "record", note.record + 1) for note in notes]
    return Table(export.name, names, columns, lines.__getitem__, notices=export.notices())


def answer_columns(
    table: Table, id_column: str | None, label_at: int | None, ids: Collection[str]
) -> tuple[int, int]:
    id_at = table.find(id_column) if id_column else first_named(table.names, ID)
    label_at = label_column_of(table) if label_at is None else label_at
    if len(table.names) == 2 and (table.header == "none" or label_at is not None):
        label_at = 1 - (id_at or 0) if label_at is None else label_at
        id_at = 1 - label_at if id_at is None else id_at
    if id_at is None:  # it may go by the node table's name for it
        others = [at for at, name in enumerate(table.names) if at != label_at and name_key(name) not in INDEX]
        fitting = [at for at in others if all(unguard(cell) in ids for cell in table.texts(at))]
        id_at = fitting[0] if len(fitting) == 1 else None
    if id_at is None or label_at is None or id_at == label_at:
        missing = "id" if id_at is None else "label"
        raise InputError(
            f"{table.name} has no {missing} column, only {listed(table.names)}. "
            f"Call one of them {missing}, or name it with --{missing}-column."
        )
    return id_at, label_at


def label_column_of(table: Table) -> int | None:
    """Of several columns named alike, as a merge of two tables gives, the one that is filled in."""
    if (first := first_named(table.names, (*ANSWER, "tags"))) is None or any(table.texts(first)):
        return first
    key = name_key(table.names[first])
    alike = [at for at, name in enumerate(table.names) if name_key(name) == key]
    return next((at for at in alike if any(table.texts(at))), first)


def skips(table: Table, labels: list[str], classes: Spellings) -> list[bool]:
    column = first_named(table.names, ["skipped"])
    flags = [""] * len(labels) if column is None else table.texts(column)
    return [
        (label_key(label) in SKIPS and label not in classes)
        or (not label and flag.casefold() in ("true", "yes", "1"))
        for label, flag in zip(labels, flags, strict=True)
    ]


def _people(table: Table) -> list[str]:
    """Who gave each answer, where the table is an export of answers."""
    column = first_named(table.names, ["who"])
    return [""] * len(table) if column is None else [unguard(name) for name in table.texts(column)]


def known_labels(source: Any, **reading: Any) -> dict[str, Any]:
    """{id: label} before the graph's ids are known. What is wrong with the file shows when it is told."""
    try:
        rows = read_answers(source, **reading)
    except InputError:
        return {}
    return {row.node: row.label for row in rows if not row.skipped}


def read_ids(source: Any, ids: Collection[str]) -> list[str]:
    """The ids in a table's id column, or in its first one."""
    table = read_table(source, ANSWER_HEADER)
    if table.header != "none" and table.names[0] in ids:
        table = table.headerless()
    written = table.texts(first_named(table.names, ID) or 0)
    check = IdCheck(ids, (), written)
    return [check.node(node, partial(table.where, row)) for row, node in enumerate(written) if node]
