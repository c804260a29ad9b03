"""A small site to practise on, served on loopback for the demo and the tests."""

import hashlib
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from crawler_project.practice_site.routes import reply_to


@contextmanager
def serve(port: int = 0) -> Iterator[str]:
    """Serve the site in a thread, and yield its base URL without a trailing slash."""
    with _Server(port) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True)
        thread.start()
        try:
            yield server.base_url
        finally:
            server.shutdown()
            thread.join()
            server.hang_up()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128  # With the default of 5, a burst of connections waits a second for a retry.

    def __init__(self, port: int) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.base_url = f"http://127.0.0.1:{self.server_port}"
        self.connections: set[socket.socket] = set()

    def hang_up(self) -> None:
        """End the kept-alive connections, which would otherwise go on being served."""
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def handle_error(self, request: Any, client_address: Any) -> None:
        # Crawlers hang up on bodies they do not want.
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self.connection)

    def do_GET(self) -> None:
        reply = reply_to(self.path, self.server.base_url)
        etag = f'"{hashlib.sha256(reply.body).hexdigest()[:16]}"'
        unchanged = reply.status == 200 and etag in self.headers.get("If-None-Match", "")
        self.send_response(304 if unchanged else reply.status)
        if reply.status == 200:
            self.send_header("ETag", etag)
        if reply.location:
            self.send_header("Location", reply.location)
        if not unchanged:
            self.send_header("Content-Type", reply.content_type)
            self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        if self.command == "GET" and not unchanged:
            self.wfile.write(reply.body)

    do_HEAD = do_GET

    def version_string(self) -> str:
        return "practice-site"

    def log_message(self, format: str, *args: Any) -> None:
        pass
