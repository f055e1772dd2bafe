"""The programs that the page's tests need beside Python."""

import os
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest

NGINX = """
daemon off; pid nginx.pid; events {{}}
http {{
  access_log off; proxy_buffering off;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem;
    location /shop/ {{ proxy_pass http://127.0.0.1:{upstream}/; proxy_set_header Host $http_host; }}
  }}
}}
"""


def installed(*names, required_by):
    """The path of the first that is there. Without one the test skips, or fails if that variable is 1."""
    for name in names:
        if found := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
            return found
    give_up = pytest.fail if os.environ.get(required_by) == "1" else pytest.skip
    return give_up(f"no {' or '.join(names)} on PATH")


@contextmanager
def https_proxy(folder, upstream):
    """nginx on a free port of loopback, with a certificate of its own. Yields the port."""
    nginx, openssl = (installed(name, required_by="WHICHNODE_REQUIRE_PROXY") for name in ("nginx", "openssl"))
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=labels.test -keyout key.pem -out certificate.pem"
    subprocess.run([openssl, *request.split()], cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port, handle = listener.getsockname()[1], listener.fileno()
        (folder / "nginx.conf").write_text(NGINX.format(port=port, upstream=upstream))
        command = [nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        listener.setblocking(False)
        # It inherits the open socket, so no other test can take the port and nobody waits for it to start.
        with subprocess.Popen(command, env={"NGINX": f"{handle};"}, pass_fds=[handle]) as proxy:
            try:
                yield port
            finally:
                proxy.terminate()
