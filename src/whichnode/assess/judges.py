"""How each task's predictions are judged."""

from collections.abc import Callable
from typing import NamedTuple

from whichnode.arrays import Array
from whichnode.assess import accuracy, classes, quantities, tags
from whichnode.assess.audit import AuditSample, Baseline, Estimate
from whichnode.assess.progress import Progress
from whichnode.assess.snapshot import Snapshot


class Judge(NamedTuple):
    """
    Attributes:
        figures: The task's measure from an audit, and the same for always giving one answer.
        mistakes: For each answer, the chance that it is wrong, and the value that the others suggest.
    """

    figures: Callable[[Snapshot, AuditSample], tuple[Estimate, Baseline]]
    progress: Callable[[Snapshot], Progress]
    mistakes: Callable[[Snapshot], tuple[Array, Array]]


JUDGES = {
    "classification": Judge(accuracy.accuracy, classes.progress, classes.mistakes),
    "multilabel": Judge(tags.f1, tags.progress, tags.mistakes),
    "regression": Judge(quantities.error, quantities.progress, quantities.mistakes),
}
