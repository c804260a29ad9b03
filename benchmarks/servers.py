"""The sites that are crawled, all on loopback: Debian's manuals from nginx, and made-up ones."""

import asyncio
import os
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import certifi

MANUALS = {
    "python3.11-doc": "/usr/share/doc/python3.11/html",
    "postgresql-doc-15": "/usr/share/doc/postgresql-doc-15/html",
    "apache2-doc": "/usr/share/doc/apache2-doc/manual",
}
SMALL_MANUALS = {
    "sqlite3-doc": "/usr/share/doc/sqlite3",
    "debian-handbook": "/usr/share/doc/debian-handbook/html/en-US",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def certificate():
    """Make one for 127.0.0.1, which the commands that are run from now on trust."""
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
    files = Path("cert.pem").absolute(), Path("key.pem").absolute()
    subprocess.run(["openssl", *request.split(), "-out", files[0], "-keyout", files[1]], capture_output=True)
    # With the usual roots, so that loading them is paid for.
    Path("trusted.pem").write_text(Path(certifi.where()).read_text() + files[0].read_text())
    os.environ["SSL_CERT_FILE"] = str(Path("trusted.pem").absolute())
    return files


@contextmanager
def manuals(roots=MANUALS, scheme="http"):
    """Serve the manuals, and yield the seed of each."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not nginx or not all(Path(root).is_dir() for root in roots.values()):
        sys.exit(f"First: apt-get install nginx-light wget {' '.join(roots)}")
    ports = {name: free_port() for name in roots}
    tls = (
        "ssl; ssl_certificate {}; ssl_certificate_key {}".format(*certificate()) if scheme == "https" else ""
    )
    servers = "".join(
        f"server {{ listen 127.0.0.1:{ports[n]} {tls}; root {root}; }}" for n, root in roots.items()
    )
    Path("nginx.conf").write_text(
        "daemon off; pid nginx.pid; events {}"
        f"http {{ include /etc/nginx/mime.types; access_log off; {servers} }}"
    )
    command = [nginx, "-p", Path.cwd(), "-c", "nginx.conf", "-e", "/dev/null"]
    with subprocess.Popen(command) as process:
        time.sleep(0.5)
        try:
            yield {name: f"{scheme}://127.0.0.1:{port}/index.html" for name, port in ports.items()}
        finally:
            process.terminate()


class Site(asyncio.Protocol):
    def __init__(self, route, latency, log):
        self.route, self.latency, self.log = route, latency, log

    def connection_made(self, transport):
        self.transport, self.received = transport, b""

    def data_received(self, data):
        self.received += data
        if not self.received.endswith(b"\r\n\r\n"):
            return
        path, self.received = self.received.split(b" ", 2)[1].decode(), b""
        self.log.append((time.monotonic(), path))
        body = self.route(path)
        status, body = (404, b"") if body is None else (200, body.encode())
        answer = b"HTTP/1.1 %d -\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: %d\r\n\r\n%s"
        answer %= (status, len(body), body)
        asyncio.get_running_loop().call_later(self.latency, self.transport.write, answer)


@contextmanager
def made_up(route, *, sites=1, latency=0.0, scheme="http"):
    """Serve `route(path)` as so many sites. Yields each one's URL and its log of (time, path)."""
    loop, logs, tls = asyncio.new_event_loop(), {}, None
    if scheme == "https":
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(*certificate())

    async def listen():
        servers = []
        for _ in range(sites):
            log = []
            servers.append(
                await loop.create_server(lambda log=log: Site(route, latency, log), "127.0.0.1", 0, ssl=tls)
            )
            logs[f"{scheme}://127.0.0.1:{servers[-1].sockets[0].getsockname()[1]}"] = log
        return servers

    servers = loop.run_until_complete(listen())
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        yield logs
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        for server in servers:
            server.close()
