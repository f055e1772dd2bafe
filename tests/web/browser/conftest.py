"""The page in real Chromium, against a real server on loopback."""

import socket
from contextlib import ExitStack, contextmanager
from threading import Thread
from urllib.parse import urlsplit

import pytest
import uvicorn
from playwright.sync_api import sync_playwright

from tests.web.browser.programs import installed
from tests.web.browser.visitor import DESKTOP, Visitor
from whichnode.web.server import application

TOKEN = "a-token-for-tests"


@pytest.fixture(scope="session")
def browser():
    builds = ["chromium-headless-shell", "chromium", "chromium-browser"]  # the first opens pages fastest
    chromium = installed(*builds, required_by="WHICHNODE_REQUIRE_BROWSER")
    with sync_playwright() as playwright:
        # The proxy's test needs a name that is not loopback's. No other name resolves.
        names = "--host-resolver-rules=MAP labels.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=chromium, args=[names, "--no-proxy-server"])


@pytest.fixture
def closing(make_project):  # whatever uses a project is closed before it
    with ExitStack() as stack:
        yield stack.enter_context


@contextmanager
def in_thread(project, audit_share):
    app = application(project, TOKEN, audit_share=audit_share)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/?token={TOKEN}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def serve(closing):
    """The address of a project's page."""
    return lambda project, audit_share=0: closing(in_thread(project, audit_share))


@pytest.fixture
def visit(browser, closing):
    """Someone with a browser of their own, or with `beside` in another tab of that visitor's."""
    faults = []

    def visit(address, name="ann", device=DESKTOP, beside=None):
        context = beside.page.context if beside else closing(browser.new_context(**device))
        if not beside:
            context.clock.install(time=0)
            context.clock.pause_at(3600)
        page, host = context.new_page(), urlsplit(address).netloc
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda sent: f"//{host}/" in sent.url or faults.append(sent.url))
        visitor = Visitor(page)
        page.goto(address)
        if not beside:
            page.get_by_label("Your name", exact=True).fill(name)
            page.keyboard.press("Enter")
        return visitor

    yield visit
    assert faults == []
