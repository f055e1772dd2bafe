"""Second thoughts: confirming labels, limiting the questions, and adding, renaming and merging classes."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from whichnode.errors import InputError
from whichnode.project import candidates
from whichnode.project.actions import Action, Stale
from whichnode.project.classes import key
from whichnode.project.ledger import Ledger, checked_name
from whichnode.project.log import Event
from whichnode.project.spelling import ClassId, check_room, check_writable, lookalike_warnings
from whichnode.project.state import State
from whichnode.project.telling import Receipt


def confirm(ledger: Ledger, nodes: Iterable[str], who: str, action: Action | None) -> None:
    with ledger.writing(action) as (state, events):
        for node in dict.fromkeys(nodes):
            if action:
                action.check_node(state, node, None)
            if (label := state.labels.get(node)) is None:
                raise InputError(f"{node!r} has no label to confirm. Answer it, or settle its tie.")
            if not state.confirmed(node):
                events.append(Event("confirm", who, node, state.task.written(label)))


def limit(ledger: Ledger, nodes: Iterable[str] | None, where: Mapping[str, Any] | None, who: str) -> None:
    with ledger.writing() as (state, events):
        detail = json.dumps(candidates.rule(ledger.graph(state), nodes, where))
        if detail != (state.limit.detail if state.limit else "{}"):
            events.append(Event("limit", who, detail=detail))


def add_classes(ledger: Ledger, names: Iterable[str], who: str, reason: str | None = None) -> Receipt:
    """Declared names stay apart even if they differ only in case, as the genotypes AA and Aa do."""
    with ledger.writing() as (state, events):
        classes, wanted = state.classes, list(dict.fromkeys(checked_name(name, "class") for name in names))
        if wanted:
            _check_classification(state)
        in_use = {key(name): name for name in classes.names if not (name in wanted or classes.declared(name))}
        wanted = [name if name in classes.existing else in_use.pop(key(name), name) for name in wanted]
        fresh = [name for name in wanted if name not in classes.existing]
        check_room(state, fresh)
        for name in fresh:
            check_writable(state, name)
        events += [
            Event("add", who, label=name, reason=reason) for name in wanted if not classes.declared(name)
        ]
        return Receipt(new_classes=fresh, warnings=lookalike_warnings(state, fresh))


def rename_class(ledger: Ledger, old: object, new: object, who: str, action: Action | None) -> None:
    with ledger.writing(action) as (state, events):
        source, name = _existing(state, old, action), checked_name(new, "class")
        check_writable(state, name)
        if (other := state.classes.named(name)) not in (None, source):
            raise InputError(
                f"There is a class {other!r} already. To join the two, merge {source!r} into it."
            )
        if name != source:
            events.append(Event("rename", who, label=source, detail=json.dumps({"to": name})))


def merge_classes(ledger: Ledger, old: object, into: object, who: str, action: Action | None) -> None:
    with ledger.writing(action) as (state, events):
        source, target = _existing(state, old, action), _existing(state, into, action)
        if source == target:
            raise InputError(f"{source!r} and {target!r} are one class already. Name two different ones.")
        events.append(Event("merge", who, label=source, detail=json.dumps({"to": target})))


def _existing(state: State, name: object, action: Action | None) -> str:
    _check_classification(state)
    if isinstance(name, ClassId):
        if action:
            action.check_class(state, name.id)
        if not state.classes.exists(name.id):
            raise Stale("That class is gone: its last answer was taken back. Nothing was changed.")
        return state.classes.name(name.id)
    if found := state.classes.named(checked_name(name, "class")):
        return found
    raise InputError(
        f"There is no class {name!r}. The classes are: {', '.join(state.classes.names) or 'none'}."
    )


def _check_classification(state: State) -> None:
    if not state.task.has_classes:
        raise InputError(f"A {state.task.name} project has no classes.")
