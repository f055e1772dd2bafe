"""A real `whichnode serve` process on loopback."""

import subprocess
import sys
from urllib.parse import urlsplit


class Server:
    def __init__(self, *arguments):
        self._arguments, self.port = list(map(str, arguments)), 0

    def start(self):
        command = [sys.executable, "-c", "from whichnode.cli import main; main()", *self._arguments]
        self.process = subprocess.Popen(
            [*command, "--port", str(self.port)], stdout=subprocess.PIPE, text=True
        )
        self.address = self.process.stdout.readline().strip()
        parts = urlsplit(self.address)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")
        return self

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()
