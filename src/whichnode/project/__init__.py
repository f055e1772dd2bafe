"""A project: a folder with its own copy of the graph, an append-only answer log, and a cache."""

from whichnode.project.actions import Action, Repeated, Stale
from whichnode.project.hinting import HintReceipt
from whichnode.project.log import Event, StorageError
from whichnode.project.project import Project
from whichnode.project.spelling import ClassId
from whichnode.project.state import Answer, Audit
from whichnode.project.telling import Receipt, Reply

__all__ = [
    "Action",
    "Answer",
    "Audit",
    "ClassId",
    "Event",
    "HintReceipt",
    "Project",
    "Receipt",
    "Repeated",
    "Reply",
    "Stale",
    "StorageError",
]
