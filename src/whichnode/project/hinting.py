"""Taking in hints and class descriptions: all are checked, then saved as one change that can be undone."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from whichnode.errors import InputError
from whichnode.graph import Graph
from whichnode.graph.ids import plain
from whichnode.graph.texts import Texts
from whichnode.io.files import is_location
from whichnode.io.labels import Spellings, labelling, tidy_label
from whichnode.io.table import listed
from whichnode.learner import IGNORED, Learner
from whichnode.project import auditing, hint_files
from whichnode.project.ledger import METHOD, Ledger, checked_name, learner_for
from whichnode.project.log import Event, StorageError
from whichnode.project.spelling import check_room, check_writable, lookalike_warnings
from whichnode.project.state import State
from whichnode.sources.hints import Hints
from whichnode.sources.hints.names import NAMES
from whichnode.sources.hints.reading import read_hints

MAX_DESCRIPTION = 2_000


@dataclass
class HintReceipt:
    """How many nodes a source has a guess for, now and before. If `unchanged`, nothing was saved."""

    source: str
    nodes: int = 0
    before: int = 0
    unchanged: bool = False
    new_classes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def hint(
    ledger: Ledger,
    guesses: Any,
    source: str,
    columns: Iterable[Any] | None,
    new_classes: bool,
    who: str,
    places: Mapping[str, object] | None = None,
) -> HintReceipt:
    """`places` says where a file first names each class."""
    with ledger.reading() as state:
        graph, task, known = ledger.graph(state), state.task, state.classes.names
        name, method = source_name(state, source), {each: state.settings[each] for each in METHOD}
    given = read_hints(graph, task, name, _with_text_ids(guesses), known if columns is None else columns)
    if not len(given.nodes):
        return _remove(ledger, name, who)
    with ledger.reading() as state:
        hints = hint_files.renamed(given, _spelt(state, given.classes, new_classes, places or {})[0])
    alone = Learner(graph, classes=[*known, *hints.classes], **method)
    alone.hint(hints)
    alone.default_fit()  # corrects them into the cache, so that the next `ask` is quick
    ids = Texts.pack(graph.ids.at(hints.nodes))
    with ledger.writing() as (state, events):
        names, fresh = _spelt(state, hints.classes, new_classes, {})
        hints, earlier = hint_files.renamed(hints, names), state.hints.get(name)
        receipt = HintReceipt(name, len(ids), earlier.details["nodes"] if earlier else 0, new_classes=fresh)
        if earlier and not fresh and _is_same(ledger, graph, state, earlier, hints):
            return replace(receipt, unchanged=True)
        receipt.warnings = lookalike_warnings(state, fresh) + [IGNORED] * (not alone.can_predict)
        events += [Event("add", who, label=each) for each in fresh]
        stored = hint_files.store(ledger.folder, state, ids, hints)
        events.append(Event("hint", who, label=name, detail=json.dumps(stored)))
    return receipt


def hint_file(
    ledger: Ledger, file: Any, source: str | None, new_classes: bool, who: str, reading: dict[str, Any]
) -> HintReceipt:
    from whichnode.io.hints import read_hint_sheet

    with ledger.reading() as state:
        graph, known = ledger.graph(state), labelling(state.task, state.classes.names)
        answered, audited = set(state.votes), auditing.audited(state, graph)
    sheet = read_hint_sheet(file, graph.ids, answered=answered, **known, **reading)
    stem = Path(file).name.partition(".")[0].strip("-") if is_location(file) else ""
    receipt = hint(ledger, sheet.guesses, source or stem or "hints", None, new_classes, who, sheet.places)
    receipt.warnings[:0] = sheet.notices
    if sheet.is_prediction and audited:
        receipt.warnings.append(
            "If these predictions were made with this project's audit answers, they flatter its accuracy. "
            "In that case, undo this."
        )
    return receipt


def describe(ledger: Ledger, texts: Mapping[Any, Any], new_classes: bool, who: str) -> list[str]:
    """Returns the classes whose descriptions changed."""
    if not hasattr(texts, "items") or not all(isinstance(text, str | None) for _, text in texts.items()):
        raise InputError(
            "Give the descriptions as a mapping from class to text, such as {'bot': 'A program'}."
        )
    given = {name: tidy_label(text or "") for name, text in texts.items()}
    for name, text in given.items():
        if len(text) > MAX_DESCRIPTION:
            raise InputError(
                f"The description of {name!r} is over {MAX_DESCRIPTION:,} characters. Shorten it."
            )
    with ledger.writing() as (state, events):
        if not state.task.has_classes:
            raise InputError(f"A {state.task.name} project has no classes.")
        (names, fresh), old = _spelt(state, given, new_classes, {}), state.descriptions
        wanted = dict(zip(names, given.values(), strict=True))
        changed = [name for name, text in wanted.items() if text != old.get(name, "")]
        events += [Event("add", who, label=name) for name in fresh]
        events += [
            Event("describe", who, None, name, detail=json.dumps({"to": wanted[name]})) for name in changed
        ]
    return changed


def source_name(state: State, source: object) -> str:
    """As for classes, names that differ only in case or spacing are one."""
    return Spellings([NAMES, *state.hints])(checked_name(source, "source"))


def _remove(ledger: Ledger, name: str, who: str) -> HintReceipt:
    with ledger.writing() as (state, events):
        sizes = {source: event.details["nodes"] for source, event in state.hints.items()}
        if name == NAMES and name not in sizes:
            sources = learner_for(ledger.folder, ledger.graph(state), state).hinting.sources
            sizes = {each.name: len(each.nodes) for each in sources}
        if name not in sizes:
            raise InputError(
                f"There are no hints from {name!r}. The sources are: {listed([*sizes]) or 'none'}."
            )
        events.append(Event("hint", who, label=name))
        return HintReceipt(name, before=sizes[name])


def _with_text_ids(guesses: Any) -> Any:
    if hasattr(guesses, "columns") and hasattr(guesses, "index"):
        return guesses.rename(index=str)
    if hasattr(guesses, "items") and not hasattr(guesses, "tocsr"):
        return {str(plain(node)): guess for node, guess in guesses.items()}
    return guesses


def _spelt(
    state: State, given: Iterable[Any], new_classes: bool, places: Mapping[str, object]
) -> tuple[list[str], list[str]]:
    """Today's name for each, and the new ones. Those are a mistake, unless they are meant or the first."""
    classes, spell = state.classes, Spellings()
    names = [classes.today(classes.spelling(checked_name(name, "class"))) for name in given]
    names = [name if name in classes.existing else spell(name) for name in names]
    fresh = list(dict.fromkeys(name for name in names if name not in classes.existing))
    if fresh and classes.existing and not new_classes:
        where = f"{places[fresh[0]]}: there" if fresh[0] in places else "There"
        raise InputError(
            f"{where} is no class {listed(fresh, 3)}. The classes are {listed(classes.names, 20)}. "
            "Correct that, or pass --new-classes to add to them. Nothing was saved."
        )
    check_room(state, fresh)
    for name in fresh:
        check_writable(state, name)
    return names, fresh


def _is_same(ledger: Ledger, graph: Graph, state: State, earlier: Event, hints: Hints) -> bool:
    with suppress(StorageError):
        hint_files.verified(ledger.folder, earlier)
        old = hint_files.load(ledger.folder, graph, state, earlier)
        return (old.digest, old.classes) == (hints.digest, hints.classes)
    return False
