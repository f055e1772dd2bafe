"""A PostgreSQL server of the tests' own, on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

PASSWORD = "s3cret/@word"


def programs():
    found = [
        *filter(None, [shutil.which("initdb")]),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")),
    ]
    if not found:
        (pytest.fail if os.environ.get("WHICHNODE_REQUIRE_POSTGRES") else pytest.skip)(
            "needs PostgreSQL's initdb"
        )
    return Path(found[-1]).resolve().parent


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def server():
    """Gives its port. The user `ann` has PASSWORD."""
    folder, port = programs(), free_port()
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as home:

        def run(program, *arguments):
            subprocess.run(
                [folder / program, "-D", "data", *arguments],
                cwd=home,
                user=user,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        Path(home, "password").write_text(PASSWORD)
        if user:
            shutil.chown(home, user)
        run(
            "initdb",
            "-U",
            "ann",
            "--pwfile=password",
            "-A",
            "scram-sha-256",
            "-E",
            "UTF8",
            "--no-locale",
            "--no-sync",
        )
        run("pg_ctl", "-o", f"-h 127.0.0.1 -p {port} -k '' -F", "-l", "log", "-w", "start")
        try:
            yield port
        finally:
            run("pg_ctl", "-m", "immediate", "-w", "stop")
