"""The bodies of the API's requests."""

from typing import Any

from pydantic import BaseModel, Field

from whichnode.project import Action, ClassId
from whichnode.web.guard import MAX_BODY, MAX_ROWS

Records = list[dict[str, Any]]  # never a path: a request must not have the server read a file


class Person(BaseModel, str_max_length=MAX_BODY):  # with a length to check, broken Unicode is refused too
    who: str = Field(description="The person's name.")


class Change(Person):
    action: str | None = Field(
        None, min_length=1, max_length=100, description="An id that makes it count once."
    )
    seen: int | None = Field(None, description="The `revision` of what the person was shown.")
    after: list[str] = Field([], description="The person's own actions since then.")

    @property
    def basis(self) -> Action:
        return Action(self.action, self.seen, self.after)


class AboutNode(Change):
    node: str


class Answering(AboutNode):
    label: str | list[str] | None = Field(
        description="A class, which may be new; a list of tags; a number as text; or null to skip."
    )
    class_id: int | None = Field(None, description="The class by its `id`, which overrides the label's text.")
    overrule: bool = Field(False, description="Replace other people's answers too, which ends a conflict.")

    @property
    def value(self) -> Any:
        return self.label if self.class_id is None else ClassId(self.class_id)


class Undo(Change):
    target: str | None = Field(None, description="The action to take back. Without it, give node and label.")
    node: str | None = None
    label: str | list[str] | None = Field(None, description="The answer to take back, or null for a skip.")


class Renaming(Change):
    class_id: int
    name: str


class Merge(Change):
    class_id: int
    into: int


class Rows(BaseModel, str_max_length=MAX_ROWS, extra="forbid"):
    nodes: Records | dict[str, Records] | None = Field(None, description="Rows, or rows for each kind.")
    edges: Records | dict[str, Records] | None = Field(None, description="Rows, or rows for each relation.")
    features: list[list[float | None]] | dict[str, list[float]] | None = Field(
        None, description="Where the project has a feature file: a row for each node, in order or by id."
    )


class Seeking(Person):
    find: str | int | None = Field(None, description="A class to find, by its name or its `id`.")

    @property
    def sought(self) -> Any:
        return ClassId(self.find) if isinstance(self.find, int) else self.find


class AuditRequest(Seeking):
    n: int = Field(ge=1, le=1000)
