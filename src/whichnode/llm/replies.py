"""What a reply counts for: a label made of the project's classes, or nothing. No other word of it is kept."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from whichnode.errors import InputError
from whichnode.io.labels import label_key
from whichnode.tasks import Task
from whichnode.tasks.multilabel import NO_TAG

ABSTAIN = "?"
_ABSTENTIONS = {ABSTAIN, "unknown", "unsure", "abstain", "none", "null"}
_LEAD = re.compile(r"\W*(?:class|label|category|answer|tags?)\W*:", re.IGNORECASE)
_WRAPPING = " \t\"'`*.[]{}“”"


def label_in(reply: str, task: Task, classes: Sequence[str]) -> Any:
    """The label that the first line is, unless another line is another. A sentence about a class is none."""
    first, *others = [_label(line, task, classes) for line in _lines(reply)] or [None]
    return first if all(other in (None, first) for other in others) else None


def abstains(reply: str) -> bool:
    return any(label_key(_bare(line)) in _ABSTENTIONS for line in _lines(reply)[:1])


def _lines(reply: str) -> list[str]:
    said = reply.rpartition("</think>")[2].replace("```json", "")[:10_000]
    return [line for line in map(str.strip, said.splitlines()[:50]) if line.strip("`{}")]


def _bare(text: str) -> str:
    return text[lead.end() if (lead := _LEAD.match(text)) else 0 :].strip(_WRAPPING)


def _label(line: str, task: Task, classes: Sequence[str]) -> Any:
    if not task.has_classes:
        with suppress(InputError):
            return task.checked(task.read(_bare(re.sub(r"(?<!\d)\.(?=\d)", "0.", line))))
        return None
    if (name := _class(line, classes)) is not None or task.exclusive:
        return name if task.exclusive else task.checked([name])
    if label_key(_bare(line)) == NO_TAG:
        return task.checked([])
    tags = [
        _class(part.strip(), classes) for part in re.split("[|;]" if re.search("[|;]", line) else ",", line)
    ]
    return None if None in tags else task.checked(tags)


def _class(text: str, classes: Sequence[str]) -> str | None:
    def loose(name: str) -> str:
        return label_key(name.replace("_", " ").strip(_WRAPPING))

    if exact := [each for each in (text, _bare(text)) if each in classes]:
        return exact[0]
    wanted = loose(_bare(text))
    alike = [name for name in classes if loose(name) == wanted]
    return alike[0] if len(alike) == 1 else None
