"""A task says what an answer is: one class, any number of tags, or a quantity. One kind a file."""

from whichnode.errors import InputError
from whichnode.tasks.base import Labels, Task
from whichnode.tasks.classification import Classification
from whichnode.tasks.multilabel import Multilabel, Tags
from whichnode.tasks.regression import Regression

TASKS: dict[str, Task] = {task.name: task for task in (Classification(), Multilabel(), Regression())}


def task_named(name: str) -> Task:
    if name not in TASKS:
        raise InputError(f"The task must be {' or '.join(map(repr, TASKS))}, not {name!r}.")
    return TASKS[name]


__all__ = ["TASKS", "Labels", "Tags", "Task", "task_named"]
