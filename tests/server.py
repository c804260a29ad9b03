"""A scriptable web server on loopback. Its own log is what the tests judge a crawl by."""

import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise


@dataclass
class Reply:
    #: Text, bytes, or an iterator of bytes that is sent without a length.
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    wait: float = 0


#: Close the connection without an answer.
HANG_UP = Reply(status=0)


@dataclass
class Hit:
    #: A whole URL when the server is used as a proxy.
    path: str
    time: float
    method: str
    headers: object
    body: bytes


def page(*links, title="Page", text=""):
    return f"<title>{title}</title><p>{text}</p>" + "".join(f'<a href="{link}">link</a> ' for link in links)


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def in_turn(*replies):
    """A route that gives these replies one after another, and the last for ever."""
    remaining = list(replies)
    return lambda hit: remaining.pop(0) if len(remaining) > 1 else remaining[0]


class Server(ThreadingHTTPServer):
    """`routes` maps a path to HTML, a Reply or a function of the Hit; or is itself such a function."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, routes, host="127.0.0.1", tls=None, tunnel=None):
        super().__init__((host, 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes = routes
        self.tunnel = tunnel
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.log = []
        #: While true, every request is hung up on.
        self.down = False
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        pass  # Crawlers hang up, and get killed.

    @property
    def paths(self):
        return [hit.path for hit in self.log]

    @property
    def pages(self):
        return [path for path in self.paths if not path.endswith("/robots.txt")]

    @property
    def gaps(self):
        return [later.time - earlier.time for earlier, later in pairwise(self.log)]

    def wait_for_hits(self, count, timeout=60):
        deadline = time.monotonic() + timeout
        while len(self.log) < count:
            assert time.monotonic() < deadline, f"only {len(self.log)} of {count} requests came"
            time.sleep(0.002)

    def reply_to(self, hit):
        reply = self.routes if callable(self.routes) else self.routes.get(hit.path)
        reply = reply(hit) if callable(reply) else reply
        if reply is None:
            return Reply("Not found", 404)
        return reply if isinstance(reply, Reply) else Reply(reply)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = Hit(self.requestline.split()[1], time.monotonic(), self.command, self.headers, body)
        self.server.log.append(hit)
        reply = HANG_UP if self.server.down else self.server.reply_to(hit)
        time.sleep(reply.wait)
        if not reply.status:
            self.close_connection = True
            return
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        framing = {"Content-Length": len(content)} if isinstance(content, bytes) else {"Connection": "close"}
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "text/html; charset=utf-8"} | framing | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            for chunk in [content] if isinstance(content, bytes) else content:
                self.wfile.write(chunk)

    do_POST = do_HEAD = do_GET

    def do_CONNECT(self):
        """With a `tunnel`, the server itself plays the site at the far end."""
        if not self.server.tunnel:
            self.do_GET()
            return
        self.server.log.append(Hit(self.path, time.monotonic(), self.command, self.headers, b""))
        self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
        self.close_connection = True
        with self.server.tunnel.wrap_socket(self.connection.dup(), server_side=True) as inside:
            _Handler(inside, self.client_address, self.server)

    def log_message(self, *arguments):
        pass
