"""Label Studio by files: batches out as tasks, and its exports back as answers."""

from whichnode.io.labelstudio.batches import configuration, tasks, write_tasks

__all__ = ["configuration", "tasks", "write_tasks"]
