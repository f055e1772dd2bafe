"""Label Studio's exports as answers. The full JSON has a record a task, and the others one an annotation."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from whichnode.errors import InputError
from whichnode.io.labels import Spellings
from whichnode.io.labelstudio.controls import CHOSEN, TYPED, answers_in
from whichnode.io.table import counted, listed
from whichnode.tasks.multilabel import SEPARATORS

_TASK_FIELDS = {"id", "node_id", "text", "neighbours"}
_ANNOTATION_FIELDS = {"annotation_id", "annotator", "created_at", "updated_at", "lead_time", "agreement"}


class Annotation(NamedTuple):
    """`record` is its place in the export, from 0. `values` has those of the controls that were filled in."""

    record: int
    node: Any
    who: str
    time: str
    skipped: bool
    values: dict[str, list[Any]]


def is_flat(fields: Collection[str]) -> bool:
    """Whether these are the fields of a JSON-MIN, CSV or TSV export."""
    return "node_id" in fields and "annotation_id" in fields


def is_export(records: Sequence[Any]) -> bool:
    return bool(records) and all(
        isinstance(record, dict) and (_is_task(record) or is_flat(record)) for record in records
    )


class Export:
    """Each person's newest annotation of each node, and the control that holds their answers.

    Args:
        name: What messages call the export.
        named: That control's name, if the user gave it.
    """

    def __init__(
        self, name: str, records: Sequence[Mapping[str, Any]], classes: Spellings, named: str | None = None
    ) -> None:
        self.name, self.named, self._classes = name, named, classes
        newest: dict[tuple[str, str], Annotation] = {}
        for at, record in enumerate(records):
            try:
                for note in self._of_task(at, record) if _is_task(record) else [_of_row(at, record)]:
                    key = str(note.node), note.who
                    newest[key] = max(note, newest.get(key, note), key=lambda each: each.time)
            except (AttributeError, KeyError, TypeError) as error:
                raise InputError(
                    f"{name}, task {at + 1} cannot be read ({error}). Export it again."
                ) from error
        self.annotations = list(newest.values())
        self._controls = list(dict.fromkeys(name for note in self.annotations for name in note.values))
        self._control = self._checked(named) if named else self._inferred()

    def answers(self, note: Annotation) -> list[Any]:
        """A typed class overrides the choices, which may be a suggestion that was left as it stood."""
        return self._said(note, TYPED) or self._said(note, self._control)

    def answer(self, note: Annotation) -> Any:
        """The one class or quantity, or None."""
        if len(answers := self.answers(note)) > 1:
            raise InputError(
                f"{self.name}: node {note.node!r} has several choices, {listed(answers)}. "
                "A node has one class: keep one and export again, or start a project with --task multilabel."
            )
        return answers[0] if answers else None

    def tags(self, note: Annotation) -> list[Any] | None:
        """The chosen ones and the typed ones, or None."""
        typed = [tag for text in self._said(note, TYPED) for tag in SEPARATORS.split(str(text))]
        return [*self._said(note, self._control), *typed] or None

    def notices(self) -> list[str]:
        notices = []
        if self._control not in (CHOSEN, self.named):
            notices.append(f"{self.name}: read the answers of the control {self._control!r}.")
        if unread := [note for note in self.annotations if note.values and not self.answers(note)]:
            others = list(dict.fromkeys(name for note in unread for name in note.values))
            notices.append(
                f"{self.name}: left open {counted(len(unread), 'annotation')} with only {listed(others)} "
                "filled in. If the answers are there, name that control with --label-column."
            )
        return notices

    def _checked(self, control: str) -> str:
        if not self._all_said(control):
            raise InputError(
                f"{self.name} has no choice, text or number in a control {control!r}. "
                f"Those that are filled in: {listed(self._controls) or 'none'}."
            )
        return control

    def _inferred(self) -> str:
        """Without whichnode's own, the one control that fits: others may hold remarks, or a confidence."""
        others = [name for name in self._controls if name != TYPED]
        if CHOSEN in others or not others:
            return CHOSEN
        if self._classes:
            fitting = [name for name in others if any(said in self._classes for said in self._all_said(name))]
        else:
            fitting = [name for name in others if self._all_said(name) and TYPED not in self._controls]
        if len(fitting) == 1:
            return fitting[0]
        if not fitting and TYPED in self._controls:
            return CHOSEN
        raise InputError(
            f"{self.name} has no answer in a control {CHOSEN!r}, only in {listed(others)}. "
            "If the answers are there, name that control with --label-column."
        )

    def _said(self, note: Annotation, control: str) -> list[Any]:
        return answers_in(note.values.get(control), self._classes)

    def _all_said(self, control: str) -> set[str]:
        return {str(answer) for note in self.annotations for answer in self._said(note, control)}

    def _of_task(self, at: int, task: Mapping[str, Any]) -> Iterator[Annotation]:
        if "node_id" not in task["data"]:
            raise InputError(
                f"{self.name}, task {at + 1} has no node_id. "
                "Import the tasks that whichnode wrote, and export those."
            )
        # Old exports say completions and skipped.
        for note in task.get("annotations") or task.get("completions") or [{}]:
            skipped = bool(note.get("was_cancelled") or note.get("skipped"))
            values: dict[str, list[Any]] = {}
            for result in [] if skipped else note.get("result") or []:
                if "from_name" in result:  # a link between two regions has none
                    values.setdefault(result["from_name"], []).append(result["value"])
            who = _person(note.get("completed_by"))
            yield Annotation(at, task["data"]["node_id"], who, _time(note), skipped, values)


def _is_task(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and not is_flat(record)


def _of_row(at: int, row: Mapping[str, Any]) -> Annotation:
    """A flat export leaves skips out."""
    values = {
        name: [_parsed(cell)]
        for name, cell in row.items()
        if name not in _TASK_FIELDS | _ANNOTATION_FIELDS and cell not in (None, "") and row["annotation_id"]
    }
    return Annotation(at, row["node_id"], _person(row.get("annotator")), _time(row), False, values)


def _parsed(cell: Any) -> Any:
    """A CSV cell holds anything but a single choice or text as JSON."""
    if isinstance(cell, str) and cell.startswith(('{"', '["', "[{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _time(note: Mapping[str, Any]) -> str:
    return str(note.get("updated_at") or note.get("created_at") or "")


def _person(user: Any) -> str:
    name = str((user.get("email") or user.get("id") if isinstance(user, dict) else user) or "")
    return f"Label Studio user {name}" if name.isdigit() else name
