"""The JSON API. Any request that changes something may be sent twice, and then changes nothing more."""

import zlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from whichnode.project import Project, trust
from whichnode.project.names import key
from whichnode.web.atlas import atlas
from whichnode.web.cards import Cards
from whichnode.web.dealing import Dealer
from whichnode.web.guard import MAX_BODY

Json = dict[str, Any]
LISTED = 50


class Person(BaseModel, str_max_length=MAX_BODY):  # with a length to check, broken Unicode is refused too
    who: str = Field(description="The person's name.")


class Reply(Person):
    node: str
    label: str | None = Field(description="A class, which may be new; a number as text; or null to skip.")
    overrule: bool = Field(False, description="Replace other people's answers too, which ends a conflict.")


class AuditRequest(Person):
    n: int = Field(ge=1, le=1000)


def router(project: Project, *, audit_share: float, picture: int | None) -> APIRouter:
    api, dealer = APIRouter(prefix="/api"), Dealer(project, audit_share)
    # Browsers keep unsent answers by address, and one address may serve another project tomorrow.
    identity = f"{zlib.crc32(repr(project.history()[0]).encode()):08x}"

    @api.get("/project")
    def describe() -> Json:
        """The project's name and task, its classes, and how many nodes have an answer."""
        return {
            "name": project.folder.name,
            "key": identity,
            "regression": project.settings["task"] == "regression",
            "audit_share": audit_share,
            "nodes": project.graph.n_nodes,
            "labelled": len(project.labels()),
            "classes": project.classes,
        }

    @api.post("/hand")
    def hand(person: Person) -> Json:
        """Reserve up to five nodes for this person, and describe them. Audit nodes have no prediction."""
        nodes = dealer.hand(person.who)
        return {"cards": Cards(project, picture).cards(nodes), "project": describe()}

    @api.post("/answer")
    def answer(reply: Reply) -> Json:
        """Save an answer or a skip. It is on the disk when the response starts."""
        if reply.label is None:
            receipt = project.skip([reply.node], who=reply.who)
        else:
            save = project.correct if reply.overrule else project.tell
            receipt = save({reply.node: reply.label}, who=reply.who)
        return asdict(receipt) | {"project": describe()}

    @api.post("/undo")
    def undo(reply: Reply) -> Json:
        """Take back this answer or skip, if it still stands."""
        if stands := _stands(project, reply):
            if reply.label is None:
                project.restore([reply.node], who=reply.who)
            else:
                project.undo(who=reply.who, node=reply.node)
        return {"undone": stands, "project": describe()}

    @api.post("/audit")
    def audit(request: AuditRequest) -> Json:
        """Draw audit nodes until this person holds `n`. They come in the next hands."""
        dealer.audit(request.who, request.n)
        return {"project": describe()}

    @api.get("/card")
    def card(node: str) -> Json:
        """One node with its columns, answers, neighbourhood, prediction and explanation."""
        return Cards(project, picture).cards([node])[0]

    @api.get("/status")
    def status() -> Json:
        """The same as `whichnode status --json`."""
        return project.status()

    @api.get("/map")
    def sample_map() -> Json:
        """Up to 1,000 nodes with their places and predictions, and some of the edges among them."""
        return atlas(project)

    @api.get("/review")
    def review(limit: Annotated[int, Query(ge=1, le=5000)] = LISTED) -> Json:
        """Suspect answers, conflicts, skips and the latest answers: `limit` of each, and their totals."""
        lists: dict[str, list[Json]] = {
            "suspects": [vars(suspect) for suspect in trust.assess(project).suspects],
            "conflicts": [
                {"node": node, "answers": [{"who": each.who, "label": each.label} for each in answers]}
                for node, answers in project.conflicts().items()
            ],
            "skipped": [{"node": node} for node in reversed(project.skipped())],
            "history": [
                {name: getattr(answer, name) for name in ("node", "label", "who", "at", "reason")}
                for answer in sorted(project.answers(), key=lambda answer: -answer.id)
            ],
        }
        brief = Cards(project, picture).brief
        return {
            name: {"total": len(rows), "rows": [row | brief(row["node"]) for row in rows[:limit]]}
            for name, rows in lists.items()
        }

    @api.get("/predictions.csv", response_class=FileResponse)
    def predictions() -> FileResponse:
        """Every node's prediction, as `whichnode predict -o` writes it."""
        file = Path(mkdtemp()) / "predictions.csv"
        project.write_predictions(file)
        return FileResponse(file, filename=file.name, background=BackgroundTask(rmtree, file.parent))

    return api


def _stands(project: Project, reply: Reply) -> bool:
    if reply.label is None:
        return reply.node in project.skipped()
    mine = [answer.label for answer in project.answers([reply.node]) if key(answer.who) == key(reply.who)]
    if mine and isinstance(mine[0], float):
        with suppress(ValueError):
            return mine[0] == float(reply.label)
    return any(key(str(label)) == key(reply.label) for label in mine)
