import gzip
import itertools
import random
import time
import zlib

import brotli
import pytest

from tests.server import Reply, in_turn, page, redirect

TEXT = page(text=random.Random(1).randbytes(40_000).hex()).encode()


def crawl_with(scrapy, serve, reply, **settings):
    site = serve({"/": page("/odd", "/fine"), "/odd": reply, "/fine": page()})
    result = scrapy.crawl("linkspider", seed=site.url, settings=settings)
    assert (result.status, result.row("/fine")["status"]) == (0, 200)
    return site, result


def drip():
    for _ in range(100):
        yield b"."
        time.sleep(0.1)


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"x" * 2_000_000),
        Reply(gzip.compress(b"x" * 20_000_000), headers={"Content-Encoding": "gzip"}),
        lambda hit: Reply(itertools.repeat(b"x" * 65536, 10_000)),
        Reply("<div>" * 80_000),
    ],
    ids=["large", "bomb", "endless", "nested"],
)
def test_a_page_past_a_size_limit_is_refused_by_name_and_not_retried(scrapy, serve, reply):
    site, result = crawl_with(scrapy, serve, reply, DOWNLOAD_MAXSIZE=1_000_000)
    assert result.row("/odd")["error"].startswith("too large")
    assert scrapy.skipped() == {site.url + "/odd": "too large"}
    assert site.paths.count("/odd") == 1


def test_a_dripping_body_times_out_once(scrapy, serve):
    site, result = crawl_with(scrapy, serve, lambda hit: Reply(drip()), DOWNLOAD_TIMEOUT=2)
    assert "timed out" in result.row("/odd")["error"]
    assert site.paths.count("/odd") == 1


def test_a_body_that_is_not_html_stops_at_the_headers(scrapy, serve):
    reply = Reply(drip(), headers={"Content-Type": "application/octet-stream"})
    site, result = crawl_with(scrapy, serve, reply, DOWNLOAD_TIMEOUT=5)
    assert (result.paths, scrapy.skipped()) == (["/", "/fine"], {site.url + "/odd": "not HTML"})


@pytest.mark.parametrize(
    ("encoding", "body"),
    [("gzip", gzip.compress(TEXT)), ("deflate", zlib.compress(TEXT)), ("br", brotli.compress(TEXT))],
    ids=["gzip", "deflate", "br"],
)
def test_a_compressed_body_that_was_cut_off_is_retried(scrapy, serve, encoding, body):
    replies = (Reply(part, headers={"Content-Encoding": encoding}) for part in (body[:20_000], body))
    _, result = crawl_with(scrapy, serve, in_turn(*replies))
    assert len(result.row("/odd")["text"]) == 80_000


def test_a_body_that_is_always_cut_off_is_flagged(scrapy, serve):
    _, result = crawl_with(scrapy, serve, Reply("<p>", headers={"Content-Length": 99, "Connection": "close"}))
    assert "cut off" in result.row("/odd")["error"]


def test_a_redirect_loop_ends_in_one_error_row(scrapy, serve):
    site = serve({"/": page("/a", "/b"), "/a": redirect("/b"), "/b": redirect("/a")})
    result = scrapy.crawl("linkspider", seed=site.url)
    assert [row["error"] for row in result.rows] == ["", "too many redirects"]


def test_a_url_past_the_length_limit_is_named(scrapy, serve):
    site = serve({"/": page("/" + "x" * 9000)})
    scrapy.crawl("linkspider", seed=site.url)
    assert list(scrapy.skipped().values()) == ["URL too long"]


def test_traps_end_with_no_depth_limit(scrapy, serve):
    session = random.Random(2)

    def route(hit):
        token = session.randbytes(16).hex()
        return page("more/", f"/cart?PHPSESSID={token}", f"/shop;jsessionid={token}", f"/?utm_source={token}")

    site = serve(route)
    result = scrapy.crawl("linkspider", seed=site.url, max_depth=-1)
    assert (result.status, len(site.pages)) == (0, 6)
    assert any(path.startswith("/cart?PHPSESSID=") for path in site.pages)
    assert list(scrapy.skipped().values()) == ["trap"]


def test_a_public_site_cannot_lead_to_a_private_address_or_a_file(scrapy, serve):
    private = serve({"/": page()})
    by_name = private.url.replace("127.0.0.1", "localhost")
    secret = scrapy.write("secret.html", page()).as_uri()
    proxy = serve(
        {
            "http://site.test/": page("/in", "/file", by_name, secret),
            "http://site.test/in": redirect(private.url),
            "http://site.test/file": redirect(secret),
        }
    )
    scrapy.env |= {"http_proxy": proxy.url, "no_proxy": "127.0.0.1,localhost"}
    result = scrapy.crawl("linkspider", seed="http://site.test/", scope="web")
    assert (private.log, result.paths) == ([], ["/", "/file"])
    assert scrapy.skipped() == {private.url + "/": "private address", by_name + "/": "private address"}


def test_an_untrusted_certificate_is_refused_and_named(scrapy, serve, tls):
    site = serve({"/": page()}, tls=tls)
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, site.log) == (1, [])
    assert "TLS certificate" in result.stderr
    assert scrapy.crawl("linkspider", seed=site.url, settings={"DOWNLOAD_VERIFY_CERTIFICATES": 0}).status == 0


def test_a_content_encoding_that_is_no_compression_is_passed_over(scrapy, serve):
    _, result = crawl_with(scrapy, serve, Reply(page(title="Here"), headers={"Content-Encoding": "UTF-8"}))
    assert result.row("/odd")["title"] == "Here"
