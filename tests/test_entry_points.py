"""What the in-process tests leave to Typer and Uvicorn: each command's help, and a real server."""

import httpx
import pytest

from tests.graphs import ring
from tests.web.serving import Server
from whichnode import Project
from whichnode.cli import COMMANDS, main


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help(command, capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        main([*command.split(), "--help"])
    assert capsys.readouterr().out.startswith(f"Usage: whichnode {command}")


def test_a_server_gives_the_page_and_saves_an_answer(tmp_path):
    with Project.create(tmp_path / "p", ring(10)) as project, Server("serve", project.folder) as server:
        with httpx.Client(base_url=f"http://127.0.0.1:{server.port}", trust_env=False) as client:
            assert "<html" in client.get(server.address, follow_redirects=True).text
            client.headers["Authorization"] = f"Bearer {server.token}"
            client.post("/api/answer", json={"who": "a", "node": "3", "label": "shop"}).raise_for_status()
        assert project.class_counts() == {"shop": 1}
