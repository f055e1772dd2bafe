"""The JSON API. Any request that changes something may be sent twice, and then changes nothing more."""

from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp
from threading import Semaphore
from typing import Annotated, Any

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse, JSONResponse
from starlette.background import BackgroundTask

from whichnode.assess.atlas import atlas
from whichnode.assess.searching import RECALL
from whichnode.errors import InputError
from whichnode.project import ClassId, Project, Repeated, Stale
from whichnode.project.hands import HOURS
from whichnode.project.predictions import write_predictions
from whichnode.tasks import task_named
from whichnode.web.cards import Cards
from whichnode.web.requests import AboutNode, Answering, AuditRequest, Merge, Renaming, Rows, Seeking, Undo
from whichnode.web.review import review_lists

Json = dict[str, Any]
Limit = Annotated[int, Query(ge=1, le=5000)]
LISTED = 50


def router(project: Project, *, audit_share: float, picture: int | None) -> APIRouter:
    api, hands = APIRouter(prefix="/api"), project.hands(audit_share)
    # The page saves in the background, so under load answers wait, and leave the time to hands.
    answering = Semaphore(2)  # one may be at a slow fit

    def saved(change: Callable[[], Json | None], node: str | None = None) -> JSONResponse:
        """The outcome of a change. A stale one gets 409, with the node as it is now."""
        try:
            outcome, status = {"repeated": False, **(change() or {})}, 200
        except Repeated:
            outcome, status = {"repeated": True}, 200
        except Stale as refusal:
            outcome, status = {"detail": str(refusal)}, 409
            if node is not None and node in project.graph.ids:
                outcome["card"] = card(node)
        return JSONResponse(outcome | {"project": describe()}, status)

    @api.get("/project")
    def describe() -> Json:
        """The project's name, task and classes. `revision` grows with each change to its answers."""
        return described(project.revision)

    @lru_cache(maxsize=1)  # every open page asks every few seconds
    def described(revision: int) -> Json:
        settings, classes = project.settings, project.class_list()
        return {
            "name": project.folder.name,
            "key": project.identity,  # browsers keep unsent answers under it
            "revision": revision,
            "task": settings["task"],
            "regression": not task_named(settings["task"]).has_classes,
            "audit_share": audit_share,
            "nodes": project.graph.n_nodes,
            "labelled": project.count_labelled(),
            "classes": [each.name for each in classes],
            "class_list": [each._asdict() for each in classes],
        }

    @api.post("/hand")
    def hand(person: Seeking) -> Json:
        """Reserve up to five nodes for this person, and describe them. Audit nodes have no prediction."""
        nodes = hands.of(person.who, person.sought)
        return {"cards": Cards(project, picture).cards(nodes, by=hands), "project": describe()}

    @api.post("/answer")
    def answer(reply: Answering) -> JSONResponse:
        """Save an answer or a skip. It is on the disk when the response starts."""

        def save() -> Json:
            if reply.value is None:
                return asdict(project.skip([reply.node], who=reply.who, action=reply.basis))
            tell = project.correct if reply.overrule else project.tell
            return asdict(tell({reply.node: reply.value}, who=reply.who, action=reply.basis))

        with answering:
            return saved(save, reply.node)

    @api.post("/undo")
    def undo(request: Undo) -> JSONResponse:
        """Take back an action by its id, or else this answer or skip if it still stands."""

        def take_back() -> Json:
            who, action = request.who, request.basis
            if request.target is not None:
                return {"undone": bool(project.undo_action(request.target, who=who, action=action))}
            if request.node is None:
                raise InputError("Name the action to take back as `target`, or give `node` and `label`.")
            return {"undone": project.withdraw(request.node, request.label, who=who, action=action)}

        return saved(take_back, request.node)

    @api.post("/restore")
    def restore(request: AboutNode) -> JSONResponse:
        """Put a skipped node back, into this person's hand."""
        who, nodes = request.who, [request.node]
        return saved(
            lambda: {"restored": project.restore(nodes, who=who, hours=HOURS, action=request.basis)},
            request.node,
        )

    @api.post("/confirm")
    def confirm(request: AboutNode) -> JSONResponse:
        """Say that a node's label is right, which takes it off everyone's list of suspects."""
        return saved(
            lambda: project.confirm([request.node], who=request.who, action=request.basis), request.node
        )

    @api.post("/rename")
    def rename(request: Renaming) -> JSONResponse:
        """Give a class another name."""
        old = ClassId(request.class_id)
        return saved(lambda: project.rename_class(old, request.name, who=request.who, action=request.basis))

    @api.post("/merge")
    def merge(request: Merge) -> JSONResponse:
        """Join a class to another."""
        old, into = ClassId(request.class_id), ClassId(request.into)
        return saved(lambda: project.merge_classes(old, into, who=request.who, action=request.basis))

    @api.post("/audit")
    def audit(request: AuditRequest) -> Json:
        """Draw audit nodes until this person holds `n`. The first are described; all come in hands."""
        nodes = hands.audit(request.who, request.n, request.sought)
        cards = Cards(project, picture).cards(nodes[:LISTED])
        return {"held": len(nodes), "cards": cards, "project": describe()}

    @api.post("/score")
    def score(rows: Rows) -> Json:
        """Predictions for new rows, which are not stored."""
        prediction, notices = project.score_quietly(**dict(rows))
        columns = {
            name: each if name == "id" else each.tolist() for name, each in prediction.columns().items()
        }
        found = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
        for row, chances in zip(found, prediction.probabilities.tolist(), strict=True):
            row["probabilities"] = dict(zip(prediction.classes, chances, strict=True))
        return {"predictions": found, "warning": prediction.warning, "notices": notices}

    @api.get("/card")
    def card(node: str, whole: bool = False) -> Json:
        """A node's columns, answers, neighbours, prediction and explanation. `whole` cuts no text."""
        return Cards(project, picture).cards([node], whole)[0]

    @api.get("/search")
    def search(q: Annotated[str, Query(max_length=500)], limit: Limit = LISTED) -> Json:
        """The nodes whose id or text holds every word of `q`, with their labels."""
        found, cards, labels = project.search(q), Cards(project, picture), project.labels()
        nodes = project.graph.ids.at(found[:limit])
        return {
            "total": len(found),
            "rows": [cards.brief(node) | {"label": labels.get(node)} for node in nodes],
        }

    @api.get("/status")
    def status(find: str | None = None, recall: float = RECALL) -> Json:
        """The same as `whichnode status --json`."""
        return project.status(find=find, recall=recall)

    @api.get("/map")
    def sample_map() -> Json:
        """Up to 1,000 nodes with their places and predictions, and some of the edges among them."""
        return atlas(project.learner(), project.drawn())

    @api.get("/review")
    def review(limit: Limit = LISTED) -> Json:
        """Suspect answers, conflicts, skips and the latest answers: `limit` of each, and their totals."""
        return review_lists(project, Cards(project, picture), limit)

    @api.get("/predictions.csv", response_class=FileResponse)
    def predictions() -> FileResponse:
        """Every node's prediction, as `whichnode predict -o` writes it."""
        prediction, file = project.predict(), Path(mkdtemp()) / "predictions.csv"
        write_predictions(prediction, file, probabilities=False)
        cleaning = BackgroundTask(rmtree, file.parent)
        return FileResponse(file, filename=file.name, media_type="text/csv", background=cleaning)

    return api
