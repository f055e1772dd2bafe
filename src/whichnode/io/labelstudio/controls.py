"""The controls in which people answer: how each is declared, filled in beforehand and read."""

from collections.abc import Sequence
from html import escape
from typing import Any

from whichnode.io.labels import Spellings
from whichnode.tasks.multilabel import NO_TAG

CHOSEN, TYPED = "label", "new_class"  # the names of whichnode's controls
KINDS = ("choices", "taxonomy", "text", "number", "rating")  # the keys under which results hold answers


def for_a_class(classes: Sequence[Any]) -> list[str]:
    """Beside the known classes there is a box in which to type a new one."""
    box = f'<TextArea name="{TYPED}" toName="text" placeholder="New class" maxSubmissions="1" rows="1"/>'
    if not (choices := [f"  {_choice(str(name))}" for name in classes]):
        return [box]
    return [f'<Choices name="{CHOSEN}" toName="text" choice="single-radio">', *choices, "</Choices>", box]


def for_tags(tags: Sequence[Any]) -> list[str]:
    """A node without a tag gets a choice of its own, since an empty annotation may be a mistake."""
    box = f'<TextArea name="{TYPED}" toName="text" placeholder="New tag" rows="1"/>'
    choices = [f"  {_choice(str(name))}" for name in [*tags, NO_TAG]]
    return [f'<Choices name="{CHOSEN}" toName="text" choice="multiple">', *choices, "</Choices>", box]


def for_a_quantity() -> list[str]:
    return [f'<Number name="{CHOSEN}" toName="text" required="true"/>']


def _choice(name: str) -> str:
    """In a value, $50 is a task's variable. It is plain text in the alias, which is saved, and in the html.

    Other classes get neither, since Label Studio takes an alias of true or false for a switch.
    """
    if "$" not in name:
        return f'<Choice value="{escape(name)}"/>'
    value, alias = escape(name.replace("$", "＄")), escape(name)
    return f'<Choice value="{value}" alias="{alias}" html="{escape(alias)}"/>'


def ticked(names: Sequence[Any]) -> dict[str, Any]:
    """The result in which these classes are chosen."""
    choices = [str(name) for name in names]
    return {"from_name": CHOSEN, "to_name": "text", "type": "choices", "value": {"choices": choices}}


def answers_in(value: Any, classes: Spellings) -> list[Any]:
    """All that a control's value says, as a full or a flat export has it. A marked region says nothing."""
    if isinstance(value, list):
        return [answer for part in value for answer in answers_in(part, classes)]
    if not isinstance(value, dict):
        return [] if value in (None, "") else [value]
    held = None if "start" in value else next((value[kind] for kind in KINDS if kind in value), None)
    if isinstance(held, list):
        held = [_class_at(each, classes) if isinstance(each, list) else each for each in held]
    return answers_in(held, classes)


def _class_at(path: list[str], classes: Spellings) -> str:
    """A place in a taxonomy. The last name alone, such as Other, may stand in several."""
    whole = " / ".join(path)
    return path[-1] if path and whole not in classes and path[-1] in classes else whole
