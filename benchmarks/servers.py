"""The sites that are crawled, all on loopback: Debian's manuals from nginx, and made-up ones."""

import asyncio
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

MANUALS = {
    "python3.11-doc": "/usr/share/doc/python3.11/html",
    "postgresql-doc-15": "/usr/share/doc/postgresql-doc-15/html",
    "apache2-doc": "/usr/share/doc/apache2-doc/manual",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def manuals():
    """Serve the manuals, and yield the seed of each."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if not nginx or not all(Path(root).is_dir() for root in MANUALS.values()):
        sys.exit(f"First: apt-get install nginx-light wget {' '.join(MANUALS)}")
    ports = {name: free_port() for name in MANUALS}
    servers = "".join(
        f"server {{ listen 127.0.0.1:{ports[n]}; root {root}; }}" for n, root in MANUALS.items()
    )
    Path("nginx.conf").write_text(
        "daemon off; pid nginx.pid; events {}"
        f"http {{ include /etc/nginx/mime.types; access_log off; {servers} }}"
    )
    command = [nginx, "-p", Path.cwd(), "-c", "nginx.conf", "-e", "/dev/null"]
    with subprocess.Popen(command) as process:
        time.sleep(0.5)
        try:
            yield {name: f"http://127.0.0.1:{port}/index.html" for name, port in ports.items()}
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
def made_up(route, *, sites=1, latency=0.0):
    """Serve `route(path)` as so many sites. Yields each one's URL and its log of (time, path)."""
    loop, logs = asyncio.new_event_loop(), {}

    async def listen():
        servers = []
        for _ in range(sites):
            log = []
            servers.append(
                await loop.create_server(lambda log=log: Site(route, latency, log), "127.0.0.1", 0)
            )
            logs[f"http://127.0.0.1:{servers[-1].sockets[0].getsockname()[1]}"] = log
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
