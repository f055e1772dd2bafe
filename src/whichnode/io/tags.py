"""Tags as files hold them: several in a cell, or a column for each."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from whichnode.errors import InputError
from whichnode.graph.names import ID, INDEX, name_key
from whichnode.io.table import Table, listed
from whichnode.tasks.multilabel import NO_TAG, SEPARATOR, SEPARATORS, Tags

TICKS, CROSSES = {"1", "1.0", "x", "yes", "y", "true", "✓", "✔"}, {"0", "0.0", "no", "n", "false", "-"}
BOOKKEEPING = (*ID, *INDEX, "skipped", "who", "when", "reason", "predicted", "confidence", "source")
MOST_SCREENED = 30


def tags_in(table: Table, rows: Mapping[str, int], known: Collection[str]) -> dict[str, list[str]]:
    """The tags of each text, as written. `rows` has a row that holds it."""
    parts = {text: split_tags(text) for text in rows}
    if all(tags == [text] for text, tags in parts.items()):
        parts = _split_at_commas(table, rows, known)
    for text, tags in parts.items():
        if NO_TAG in map(str.casefold, tags):
            if len(tags) > 1:
                raise InputError(
                    f"{table.where(rows[text])}: {text!r} says both {NO_TAG} and a tag. Keep one."
                )
            tags.clear()
    return parts


def with_tag_columns(
    table: Table, label_at: int | None, known: Collection[str], data: Iterable[str]
) -> Table:
    """The table with the ticks of any columns for single tags in its label column.

    Where labels are written, only a known tag has such a column. The nodes' own columns, `data`, never are.
    """
    labels = [""] * len(table) if label_at is None else table.texts(label_at)
    others, ticks, further = {*BOOKKEEPING, *map(name_key, data)}, {}, {}
    for at, name in enumerate(table.names):
        if at == label_at or (name_key(name) in others and (name or not at)) or name.endswith("(data)"):
            continue
        if label_at is not None and name not in known and _goes_on(name, table.texts(at), known):
            further[at] = table.texts(at)
            continue
        cells = [cell.strip().casefold() for cell in table.texts(at)]
        odd = next((row for row, cell in enumerate(cells) if cell and cell not in TICKS | CROSSES), None)
        if odd is not None and name in known:
            raise InputError(f"{table.where(odd)}: {cells[odd]!r} under {name!r} is unclear. Write 1 or 0.")
        if name in known or (odd is None and any(cells) and not any(labels)):
            ticks[at] = cells
        elif odd is None and TICKS & {*cells}:
            table.notices.append(f"{table.name}: {name!r} is no tag, so its marks were not read.")
    if not any(map(any, (ticks | further).values())):
        return table
    names = {at: table.names[at] for at in ticks}
    if names:
        _check_all_there(table, labels, known, names.values())
        table.notices.append(f"{table.name}: read {listed([*names.values()])} as tags, one to a column.")

    def label(row: int) -> str:
        tags = [names[at] for at, cells in ticks.items() if cells[row] in TICKS]
        if not (tags := tags + [cells[row] for cells in further.values() if cells[row]]):
            return labels[row] or NO_TAG * any(cells[row] for cells in ticks.values())
        return SEPARATOR.join([*split_tags(labels[row]), *tags])

    kept = [at for at in range(len(table.names)) if at not in (*ticks, *further, label_at)]
    return replace(
        table,
        names=[*(table.names[at] for at in kept), "label" if label_at is None else table.names[label_at]],
        columns=[*map(table.texts, kept), [*map(label, range(len(table)))]],
    )


def facets(labels: Mapping[int, Any]) -> list[Mapping[int, Any]]:
    """The labels and, if they are tags, whether each node has each common one. A column may copy any."""
    if not all(isinstance(label, Tags) for label in labels.values()):
        return [labels]
    common = Counter(tag for tags in labels.values() for tag in tags).most_common(MOST_SCREENED)
    return [labels, *({at: tag in tags for at, tags in labels.items()} for tag, _ in common)]


def split_tags(text: str) -> list[str]:
    """Also a list as JSON or Python writes it."""
    if text.startswith("[") and text.endswith("]"):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [str(tag) for tag in ast.literal_eval(text)]
        text = text[1:-1].replace(",", SEPARATOR)  # with no quotes, as Spark and Neo4j write it
    return [tag.strip() for tag in SEPARATORS.split(text) if tag.strip()]


def _split_at_commas(table: Table, rows: Mapping[str, int], known: Collection[str]) -> dict[str, list[str]]:
    """Where nothing else separates tags, commas do if some part is a tag in another place too."""
    parts = {
        text: [text] if text in known else [tag.strip() for tag in text.split(",") if tag.strip()]
        for text in rows
    }
    lists = [text for text, tags in parts.items() if len(tags) > 1]
    places = Counter(tag.casefold() for tags in parts.values() for tag in tags)
    if lists and not any(tag in known or places[tag.casefold()] > 1 for text in lists for tag in parts[text]):
        raise InputError(
            f"{table.where(rows[lists[0]])}: {lists[0]!r} may be one tag or several. Put {SEPARATOR} between "
            "tags, or declare this one with `whichnode classes --add`."
        )
    return parts


def _goes_on(name: str, cells: Sequence[str], known: Collection[str]) -> bool:
    """Whether a column holds more of the label column's tags, as label2 does."""
    if name:
        return bool(re.fullmatch(r"(label|tag)s?\d+", name_key(name)))
    return all(tag in known for cell in cells for tag in split_tags(cell))


def _check_all_there(
    table: Table, labels: Sequence[str], known: Collection[str], names: Iterable[str]
) -> None:
    there = {*map(name_key, names)}
    if not any(labels) and (missing := [tag for tag in known if name_key(tag) not in there]):
        raise InputError(
            f"{table.name} has a column for some tags, and none for {listed(missing)}. An answer speaks of "
            "all tags, so add those columns, even if they stay empty."
        )
