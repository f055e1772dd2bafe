"""A round through a real Label Studio server on loopback. `make label-studio` installs one and runs this."""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.graphs import ring
from whichnode import Project

USER, PASSWORD, TOKEN = "ann@example.org", "a-password-for-tests", "a-token-for-tests"
OFFLINE = {
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
CLASSES = ["under $50", "under $100", "$text", 'R&D <b>"$1"</b>', "true", "Café & <co>"]
IDS = [f"{number:03}" for number in range(40)]
FORMS = ["JSON", "JSON_MIN", "CSV", "TSV"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A client of the server's API."""
    if not (program := os.environ.get("WHICHNODE_LABEL_STUDIO")):
        pytest.skip("WHICHNODE_LABEL_STUDIO does not name a label-studio program; see `make label-studio`")
    home = tmp_path_factory.mktemp("label-studio")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    options = f"--internal-host 127.0.0.1 --port {port} --no-browser --enable-legacy-api-token"
    account = f"--username {USER} --password {PASSWORD} --user-token {TOKEN}"
    command = [Path(program).resolve(), "start", "--data-dir", home, *options.split(), *account.split()]
    settings = {f"LABEL_STUDIO_{name}": value for name, value in OFFLINE.items()} | {"HOME": str(home)}
    address, headers = f"http://127.0.0.1:{port}", {"Authorization": f"Token {TOKEN}"}
    with (
        subprocess.Popen(command, env=settings, cwd=home) as process,
        httpx.Client(base_url=address, headers=headers, timeout=120, trust_env=False) as client,
    ):
        try:
            wait_for(process, client)
            yield client
        finally:
            process.terminate()


def wait_for(process, client):
    for _ in range(600):  # its first start builds a database
        assert process.poll() is None, "Label Studio did not start"
        try:
            return client.get("/health").raise_for_status()
        except httpx.ConnectError:
            time.sleep(1)
    raise TimeoutError


@pytest.fixture
def page(server, browser, closing):
    page = closing(browser.new_context(base_url=str(server.base_url))).new_page()
    # The server would fetch these tips from GitHub, and has no setting against that.
    page.route(re.compile("heidi-tips"), lambda route: route.abort())
    page.set_default_timeout(60_000)
    page.goto("/user/login/")
    page.fill("#email", USER)
    page.fill("#password", PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(lambda url: "login" not in url)
    return page


def asked(project, count, folder):
    """The tasks of a batch, which is written to the folder."""
    project.write_batch(project.ask(count), folder / "tasks.json")
    return json.loads((folder / "tasks.json").read_bytes())


def imported(server, folder):
    """The number of a new Label Studio project of the folder's tasks."""
    settings = {"title": "A round", "label_config": (folder / "tasks.xml").read_text("utf-8")}
    number = server.post("/api/projects/", json=settings).raise_for_status().json()["id"]
    with (folder / "tasks.json").open("rb") as file:
        server.post(f"/api/projects/{number}/import", files={"file": file}).raise_for_status()
    return number


@contextmanager
def answering(page, task, button="submit"):
    page.get_by_text(task["data"]["node_id"], exact=True).wait_for()
    yield task["data"]["node_id"]
    with page.expect_response(lambda reply: "/annotations" in reply.url and reply.request.method == "POST"):
        page.get_by_role("button", name=button).first.click()


def suggested(task):
    return task["predictions"][0]["result"][0]["value"]["choices"][0]


def told(server, number, form, project, folder):
    """The labels and skips of a copy of the project that is told the export in this format."""
    reply = server.get(f"/api/projects/{number}/export", params={"exportType": form}).raise_for_status()
    export = folder / reply.headers["filename"]
    export.write_bytes(reply.content)
    with Project(shutil.copytree(project.folder, folder / form)) as copy:
        copy.tell_file(export)
        return copy.labels(), list(copy.skipped())


def test_classes(server, page, closing, tmp_path):
    project = closing(Project.create(tmp_path / "project", ring(len(IDS), ids=IDS)))
    project.tell(given := dict(zip(IDS, CLASSES, strict=False)))
    *chosen, accepted, typed, skipped = asked(project, len(CLASSES) + 3, tmp_path)
    number = imported(server, tmp_path)

    page.goto(f"/projects/{number}/data?labeling=1")
    for task, name in zip(chosen, CLASSES, strict=True):
        with answering(page, task) as node:
            page.get_by_role("radio", name=name).check()
            given[node] = name
    with answering(page, accepted) as node:
        given[node] = suggested(accepted)
    with answering(page, typed) as node:
        page.get_by_placeholder("New class").fill("over $100")
        given[node] = "over $100"
    with answering(page, skipped, button="skip") as node:
        pass

    for form in FORMS:
        assert told(server, number, form, project, tmp_path) == (given, [node] if form == "JSON" else [])


def test_quantities(server, page, closing, tmp_path):
    project = closing(Project.create(tmp_path / "project", ring(len(IDS), ids=IDS), task="regression"))
    tasks, given = asked(project, 3, tmp_path), {}
    number = imported(server, tmp_path)

    page.goto(f"/projects/{number}/data?labeling=1")
    for task, value in zip(tasks, [0, -129.95, 1.234], strict=True):
        with answering(page, task) as node:
            page.get_by_role("spinbutton").press_sequentially(str(value))
            given[node] = value

    for form in FORMS:
        assert told(server, number, form, project, tmp_path) == (given, [])
