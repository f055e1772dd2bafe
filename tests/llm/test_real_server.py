"""Hints from a real, small model on loopback. `make llm` installs a server and runs this."""

import csv
import os
import socket
import subprocess
import time
from pathlib import Path

import httpx
import pytest

from whichnode import Project

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def address():
    if not (program := os.environ.get("WHICHNODE_TRANSFORMERS")):
        pytest.skip("WHICHNODE_TRANSFORMERS does not name a transformers program; see `make llm`")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --device cpu --dtype float32"
    with subprocess.Popen([Path(program).resolve(), "serve", MODEL, *options.split()]) as process:
        try:
            for _ in range(900):  # its first start downloads the model
                assert process.poll() is None, "The server did not start"
                try:
                    httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)
                    break
                except httpx.TransportError:
                    time.sleep(1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


def test_a_real_model_gives_hints(address, run):
    run("example .")
    truth = dict(list(csv.reader(Path("truth.csv").read_text("utf-8").splitlines()))[1:])
    run("init p --edges edges.csv --nodes nodes.csv")
    with Project("p") as project:
        project.tell({node: label for label, node in {label: node for node, label in truth.items()}.items()})
        command = (
            f"hint p --llm {MODEL} --url {address} -n 8 --parallel 2 --timeout 300 --option max_tokens=8"
        )
        first = run(command).err
        assert "Made 8 calls" in first and "guessed" in first and "failed" not in first
        assert "No call was needed" in run(command).err
        assert project.status()["hints"][MODEL]["nodes"] and {*project.classes} == {*truth.values()}
    print(first)
