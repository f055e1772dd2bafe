"""A project: a folder with its own copy of the graph, an append-only answer log, and a cache."""

from whichnode.project.log import Event, StorageError
from whichnode.project.project import Project
from whichnode.project.state import Answer, Audit
from whichnode.project.telling import Receipt, Reply

__all__ = ["Answer", "Audit", "Event", "Project", "Receipt", "Reply", "StorageError"]
