"""Each test sends many requests in one crawl, to servers that write their own bytes."""

import gzip
import resource
import socket
import struct
import time

import pytest

from tests.server import HANG_UP, Reply, in_turn, page

OK = b"HTTP/1.1 200 OK\r\nConnection: close\r\n"


def answering(answer, *, reset=False):
    def talk(connection):
        connection.recv(65536)
        connection.sendall(answer)
        if reset:
            time.sleep(0.2)
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            connection.close()

    return talk


def test_what_curl_reads_is_read(download, listen):
    html = OK + b"Content-Type: text/html\r\n"
    answers = {
        "long header": html + b"X-Long: " + b"x" * 20_000 + b"\r\n\r\nhere",
        "space": html + b"Pragma : no-cache\r\n\r\nhere",
        "folded": html + b"X-Folded: a\r\n b\r\n\r\nhere",
        "identity": html + b"Transfer-Encoding: identity\r\n\r\nhere",
        "gzip twice": html + b"Content-Encoding: gzip, gzip\r\n\r\n" + gzip.compress(gzip.compress(b"here")),
        "two types": OK + b"Content-Type: text/html; charset=koi8-r\r\nContent-Type: text/html\r\n\r\nhere",
        "joined types": OK + b"Content-Type: text/html, text/html\r\n\r\nhere",
        "early hints": b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n" + html + b"\r\nhere",
        "trailer": html + b"Transfer-Encoding: chunked\r\n\r\n4\r\nhere\r\n0\r\nX-Late: 1\r\n\r\n",
        "bare line feeds": b"HTTP/1.0 200\nContent-Type: text/html\n\nhere",
    }
    got = download({name: f"http://127.0.0.1:{listen(answering(raw))}/" for name, raw in answers.items()})
    assert {name: (row.get("kind"), row.get("body")) for name, row in got.items()} == dict.fromkeys(
        answers, ("HtmlResponse", "here")
    )
    assert got["space"]["headers"]["Pragma"] == "no-cache"
    assert got["folded"]["headers"]["X-Folded"] == "a b"
    assert got["two types"]["headers"]["Content-Type"] == "text/html; charset=koi8-r"
    assert "Link" not in got["early hints"]["headers"]
    assert got["bare line feeds"]["protocol"] == "HTTP/1.0"


def test_an_answer_that_is_not_whole_is_no_clean_response(download, listen, serve):
    port = listen(answering(OK + b"\r\npart", reset=True))
    reset = f"http://127.0.0.1:{port}/"
    site = serve({"/": "x" * 100, "/slow": Reply(wait=30)})
    got = download(
        {
            "reset": reset,
            "wanted anyway": {"url": reset, "meta": {"download_fail_on_dataloss": False}},
            "half a head": f"http://127.0.0.1:{listen(answering(OK))}/",
            "stopped": {"url": site.url, "meta": {"stop": False}},
            "stopped to fail": {"url": site.url, "meta": {"stop": True}},
            "too large": {"url": site.url, "meta": {"download_maxsize": 99}},
            "slow": {"url": site.url + "/slow", "meta": {"download_timeout": 0.2}},
        }
    )
    assert {name: row.get("error") or row["flags"] for name, row in got.items()} == {
        "reset": "ResponseDataLossError",
        "wanted anyway": ["dataloss"],
        "half a head": "DownloadFailedError",
        "stopped": ["download_stopped"],
        "stopped to fail": "StopDownload",
        "too large": "DownloadCancelledError",
        "slow": "DownloadTimeoutError",
    }
    assert got["wanted anyway"]["body"] == "part"


def test_libcurl_sends_the_request_and_nothing_of_its_own(download, serve, scrapy):
    site, proxy = serve(lambda hit: Reply("here", headers={"Set-Cookie": "a=1"})), serve({})
    scrapy.write(".netrc", "default login ada password hush")
    scrapy.env |= {"HOME": str(scrapy.folder), "http_proxy": proxy.url}
    paths = ["/a/../b/./c//d", "/%7e%7E%2f?", "/x?q=%e9&r=[|]"]
    requests = {path: {"url": site.url + path, "meta": {"verbatim_url": True}} for path in paths} | {
        "post": {"url": site.url, "method": "POST", "body": "a\0" * 1_000_000},
        "head": {"url": site.url, "method": "HEAD"},
        "odd": {"url": site.url, "headers": {"X-Empty": "", "X-Lines": "a\r\nX-Smuggled: b"}},
        "file": {"url": site.url, "meta": {"body_file": "body"}},
    }
    download(requests, HTTPPROXY_ENABLED=0, COOKIES_ENABLED=0)
    post, head, odd, _ = site.log[3:]
    assert (site.paths[:3], proxy.log) == (paths, [])
    assert [hit.method for hit in site.log[3:]] == ["POST", "HEAD", "GET", "GET"]
    usual = ["Accept", "Accept-Encoding", "Accept-Language", "Host", "User-Agent"]
    assert sorted(head.headers) == usual
    assert (post.body, sorted(post.headers)) == (b"a\0" * 1_000_000, sorted([*usual, "Content-Length"]))
    assert (odd.headers["X-Empty"], odd.headers["X-Lines"]) == ("", "a X-Smuggled: b")
    assert (scrapy.folder / "body").read_text() == "here"


def test_ipv6_a_name_with_an_underscore_and_a_bind_address_work(download, listen):
    def tell_peer(connection):
        answering(OK + b"\r\n" + connection.getpeername()[0].encode())(connection)

    try:
        six, four = listen(tell_peer, "::1"), listen(tell_peer)
    except OSError:
        pytest.skip("needs IPv6 on loopback")
    got = download(
        {
            "literal": f"http://[::1]:{six}/",
            "second address": f"http://my_site.localhost:{six}/",
            "plain": f"http://127.0.0.1:{four}/",
            "bound": {"url": f"http://127.0.0.1:{four}/", "meta": {"bindaddress": ["127.0.0.9", 0]}},
        }
    )
    assert [row["address"] for row in got.values()] == ["::1", "::1", "127.0.0.1", "127.0.0.1"]
    assert [got[name]["body"] for name in ("plain", "bound")] == ["127.0.0.1", "127.0.0.9"]


def test_a_socks_proxy_gets_the_login_and_the_name(scrapy, listen):
    seen = []

    def socks(connection):
        connection.recv(99)
        connection.sendall(b"\5\2")
        login = connection.recv(99)
        connection.sendall(b"\1\0")
        seen.append((login, connection.recv(99)[5:-2]))
        connection.sendall(b"\5\0\0\1" + bytes(6))
        answering(OK + b"Content-Type: text/html\r\n\r\n<title>Here</title>")(connection)

    proxy = f"socks5h://ada:p%40ss@127.0.0.1:{listen(socks)}"
    result = scrapy.crawl("linkspider", seed="http://site.test/", proxy=proxy)
    assert result.row("/")["title"] == "Here"
    assert seen == [(b"\1\3ada\4p@ss", b"site.test")] * 2


def test_a_dropped_connection_does_not_cost_a_page_without_retries(scrapy, serve):
    site = serve({"/": page("/a", "/b"), "/a": in_turn(HANG_UP, page()), "/b": HANG_UP})
    result = scrapy.crawl("linkspider", seed=site.url, retries=0, delay=0.2)
    assert (result.row("/a")["status"], result.row("/b")["error"]) == (200, "connection lost")
    assert site.pages == ["/", "/a", "/a", "/b", "/b"]
    assert min(site.gaps) >= 0.2


def test_few_file_descriptors_cost_no_page(scrapy, serve):
    proxy = serve(lambda hit: Reply(page(), wait=0.05))
    seeds = " ".join(f"http://site{n}.test/" for n in range(150))
    words = scrapy.crawl_words("linkspider", seeds=seeds, proxy=proxy.url, retries=0)
    process = scrapy.start(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (48, 64)))
    result = scrapy.wait(process, "out.jsonl")
    assert (result.status, [row["status"] for row in result.rows]) == (0, [200] * 150), result.stderr


def test_a_request_that_finds_no_file_descriptor_is_sent_later_and_counts_against_nobody(scrapy, serve):
    site = serve({"/": page()})
    spider = """import asyncio, resource, scrapy
from crawler_project.spiders.linkspider import LinkSpider
class Hoarder(LinkSpider):
    name = "hoarder"
    async def start(self):
        self.crawler.signals.connect(self.hoard, scrapy.signals.robots_parsed)
        async for request in super().start():
            yield request
    def hoard(self):
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (3, limits[1]))
        asyncio.get_running_loop().call_later(0.3, resource.setrlimit, resource.RLIMIT_NOFILE, limits)
"""
    site.routes["/robots.txt"] = Reply(headers={"Connection": "close"})
    result = scrapy.crawl(scrapy.write("hoarder.py", spider), seed=site.url, retries=0, out=None)
    assert (result.status, site.pages) == (0, ["/"]), result.stderr
    assert site.gaps[0] >= 0.3


def test_a_server_that_closes_without_saying_so_gets_each_request_once(scrapy, listen):
    asked = []

    def talk(connection):
        if request := connection.recv(65536):
            asked.append(request.split()[1])
            body = page(*(f"/{n}" for n in range(30))).encode()
            connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))

    result = scrapy.crawl("linkspider", seed=f"http://127.0.0.1:{listen(talk)}/", retries=0)
    assert [row["status"] for row in result.rows] == [200] * 31
    assert len(asked) == len(set(asked))


def test_a_setting_that_libcurl_cannot_follow_is_refused_by_name(scrapy, serve):
    site = serve({})
    result = scrapy.crawl("linkspider", seed=site.url, settings={"DOWNLOADER_CLIENTCONTEXTFACTORY": "my.Own"})
    assert (result.status, site.log) == (2, [])
    assert "DOWNLOADER_CLIENTCONTEXTFACTORY" in result.stderr
