"""Second thoughts: undoing, and adding, renaming and merging classes. Each is one more event in the log."""

import json
from collections.abc import Iterable

from whichnode.errors import InputError
from whichnode.project.ledger import Ledger, checked_name
from whichnode.project.log import Event
from whichnode.project.names import key
from whichnode.project.state import REPLIES, State
from whichnode.project.telling import Receipt, new_classes

UNDOABLE = (*REPLIES, "add", "rename", "merge")


def undo(ledger: Ledger, who: str, node: str | None, change: int | None) -> list[Event]:
    with ledger.writing() as (state, events):
        standing = [event for event in _standing(state) if node in (None, event.node)]
        if change is None:
            # What came with the project is undone only by its number, never by one undo too many.
            mine = [event for event in standing if event.who == who and (node or event.reason != "imported")]
            if not mine:
                raise InputError(
                    f"{who} has nothing to undo{f' for {node!r}' if node else ''}. "
                    "`whichnode history` lists everyone's changes by number."
                )
            change = mine[-1].change
        undone = [event for event in standing if event.change == change]
        if not undone:
            raise InputError(f"Change {change} holds nothing that can be undone. See `whichnode history`.")
        for event in undone:
            if event.kind == "rename":
                _check_renaming_back(state, event)
        events += [Event("undo", who, event.node, target=event.id) for event in undone]
    return undone


def restore(ledger: Ledger, nodes: Iterable[str] | None, who: str) -> list[str]:
    with ledger.writing() as (state, events):
        restored = dict.fromkeys(state.skipped() if nodes is None else nodes)
        for node in restored:
            if node not in state.skips:
                raise InputError(f"{node!r} is not skipped. `whichnode skip PROJECT` lists those that are.")
        skips = [event for event in _standing(state) if event.kind == "skip" and event.node in restored]
        events += [Event("undo", who, skip.node, target=skip.id) for skip in skips]
    return list(restored)


def add_classes(ledger: Ledger, names: Iterable[str], who: str, reason: str | None = None) -> Receipt:
    with ledger.writing() as (state, events):
        fresh: dict[str, str] = {}
        for name in (checked_name(name, "class") for name in names):
            _check_classification(state)
            if not state.classes.declared(name):
                fresh.setdefault(key(name), name)
        added, warnings = new_classes(state, fresh.values())
        events += [Event("add", who, label=name, reason=reason) for name in fresh.values()]
    return Receipt(new_classes=added, warnings=warnings)


def rename_class(ledger: Ledger, old: object, new: object, who: str) -> None:
    with ledger.writing() as (state, events):
        source, name = _existing(state, old), checked_name(new, "class")
        if state.classes.named(name) not in (None, source):
            raise InputError(f"There is a class {name!r} already. To join the two, merge {source!r} into it.")
        if name != source:
            events.append(Event("rename", who, label=source, detail=json.dumps({"to": name})))


def merge_classes(ledger: Ledger, old: object, into: object, who: str) -> None:
    with ledger.writing() as (state, events):
        source, target = _existing(state, old), _existing(state, into)
        if source == target:
            raise InputError(f"{old!r} and {into!r} are one class already. Name two different ones.")
        events.append(Event("merge", who, label=source, detail=json.dumps({"to": target})))


def _standing(state: State) -> list[Event]:
    return [event for event in state.events if event.kind in UNDOABLE and event.id not in state.undone]


def _existing(state: State, name: object) -> str:
    _check_classification(state)
    if found := state.classes.named(checked_name(name, "class")):
        return found
    raise InputError(
        f"There is no class {name!r}. The classes are: {', '.join(state.classes.names) or 'none'}."
    )


def _check_classification(state: State) -> None:
    if state.regression:
        raise InputError("A regression project predicts a quantity, and has no classes.")


def _check_renaming_back(state: State, rename: Event) -> None:
    old, new = str(rename.label), rename.details["to"]
    if state.classes.resolve(new) != new or state.classes.named(old) not in (None, new):
        raise InputError(f"{old!r} or {new!r} has been changed since. Undo that first, or rename it again.")
