import gzip
import os
import resource
from types import SimpleNamespace

from warcio.archiveiterator import ArchiveIterator
from warcio.checker import Checker

from tests.server import Reply, page, redirect

NAME = "crawl.warc.gz"


def records(scrapy, kind="response"):
    """Each record of one kind by its path, from a file that `warcio check` and gzip accept."""
    path = scrapy.folder / NAME
    assert Checker(SimpleNamespace(inputs=[str(path)], verbose=False)).process_all() == 0
    assert gzip.decompress(path.read_bytes()).endswith(b"\r\n\r\n")
    with path.open("rb") as file:
        return {
            "/" + record.rec_headers["WARC-Target-URI"].split("/", 3)[3]: SimpleNamespace(
                truncated=record.rec_headers["WARC-Truncated"],
                head=record.http_headers,
                body=record.content_stream().read(),
            )
            for record in ArchiveIterator(file)
            if record.rec_type == kind
        }


def test_each_exchange_is_recorded_as_it_came(scrapy, serve):
    site = serve(
        {
            "/": page("/old", "/gone", "/data"),
            "/old": redirect("/packed?a=1"),
            "/packed?a=1": Reply(gzip.compress(b"<p>packed"), headers={"Content-Encoding": "gzip"}),
            "/data": Reply(bytes(100_000), headers={"Content-Type": "application/octet-stream"}),
        }
    )
    result = scrapy.crawl("linkspider", seed=site.url, warc=NAME)
    responses, requests = records(scrapy), records(scrapy, "request")
    assert NAME in result.stderr
    assert sorted(responses) == sorted(requests) == sorted(site.paths)
    assert responses["/packed?a=1"].body == b"<p>packed"
    assert responses["/old"].head.get_statuscode() == "302"
    assert [path for path, record in responses.items() if record.truncated] == ["/data"]
    assert requests["/packed?a=1"].head.statusline == "/packed?a=1 HTTP/1.1"


def test_no_secret_is_recorded(scrapy, serve):
    form = '<form method=post action="/in"><input name=word></form>'
    cookie = {"Set-Cookie": "id=hush"}
    routes = {"/in": Reply("Hello", headers=cookie), "/": Reply(page("/a"), headers=cookie)}
    site = serve(routes | {"/login": form, "/a": "A"})
    secrets = {"header.X-Own": "hush", "form.word": "hush", "login": site.url + "/login"}
    scrapy.crawl("linkspider", seed=site.url.replace("//", "//ada:hush@"), warc=NAME, **secrets)
    archive = gzip.decompress((scrapy.folder / NAME).read_bytes())
    assert site.log[-1].headers["Cookie"] == "id=hush"
    assert sorted(records(scrapy)) == ["/", "/a", "/robots.txt"]
    assert b"hush" not in archive
    assert b"authorization" not in archive.lower()


def test_a_plain_spider_s_post_is_recorded_without_its_body(scrapy, serve):
    site = serve({"/in": "Hello"})
    spider = f"""import scrapy
class Plain(scrapy.Spider):
    name = "plain"
    async def start(self):
        yield scrapy.Request("{site.url}/in", method="POST", body="p=hush", headers={{"X-Api-Key": "hush"}})
    def parse(self, response):
        yield {{"url": response.url}}
"""
    scrapy.crawl(scrapy.write("plain.py", spider), warc=NAME)
    assert records(scrapy)["/in"].body == b"Hello"
    assert records(scrapy, "request")["/in"].truncated
    assert b"hush" not in gzip.decompress((scrapy.folder / NAME).read_bytes())


def test_a_mirror_s_large_file_is_recorded_whole(scrapy, serve):
    large = os.urandom(1000) * 9000
    site = serve({"/": page("/a.zip"), "/a.zip": Reply(large, headers={"Content-Type": "application/zip"})})
    scrapy.crawl("mirror", seed=site.url, warc=NAME)
    assert records(scrapy)["/a.zip"].body == large


def test_a_resumed_job_mends_its_own_torn_record_and_cuts_nothing_else(scrapy, serve):
    routes = {f"/{n}": Reply(page(text=n), wait=0.005) for n in range(100)}
    site = serve({"/": page(*routes), **routes})
    words = scrapy.crawl_words("linkspider", seed=site.url, warc=NAME)
    process = scrapy.start(*words)
    site.wait_for_hits(60)
    process.kill()
    process.wait()
    written = (scrapy.folder / NAME).read_bytes()
    for changed in (written + b"my notes", written + gzip.compress(b"WARC/1.1")[:-3], written[:500]):
        path = scrapy.write(NAME, changed)
        assert (scrapy.run(*words).status, path.read_bytes()) == (1, changed)
    scrapy.write(NAME, written + written[:90])
    assert scrapy.run(*words).status == 0
    assert records(scrapy).keys() == {"/", "/robots.txt", *routes}
    assert site.pages.count("/") == 1


def test_a_page_that_could_not_be_recorded_is_fetched_again(scrapy, serve):
    routes = {f"/{n}": f"<!--{os.urandom(300_000).hex()}-->" for n in range(5)}
    site = serve({"/": page(*routes), **routes})
    words = scrapy.crawl_words("linkspider", seed=site.url, warc=NAME)
    full = scrapy.run(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)))
    assert (full.status, f"Cannot write {NAME}" in full.stderr) == (1, True)
    assert 2 < len(records(scrapy)) < 7
    assert len(scrapy.crawl("linkspider", seed=site.url, warc=NAME).rows) == 6
    assert records(scrapy).keys() == {"/", "/robots.txt", *routes}


def test_an_existing_archive_is_added_to_unless_nothing_is_fetched(scrapy, serve):
    site = serve({"/a": "A", "/b": "B"})
    scrapy.crawl("linkspider", seed=site.url + "/a", warc=NAME)
    before = (scrapy.folder / NAME).read_bytes()
    assert scrapy.crawl("linkspider", seed=site.url + "/gone", warc=NAME).status == 1
    assert (scrapy.folder / NAME).read_bytes() == before
    scrapy.crawl("linkspider", seed=site.url + "/b", warc=NAME)
    assert sorted(records(scrapy)) == ["/a", "/b", "/robots.txt"]


def test_headers_are_recorded_byte_for_byte_and_only_replayable_codings_are_offered(scrapy, listen):
    head = b"HTTP/1.1 200 Fine\r\nx-b:1\r\nCONTENT-type: text/html\r\n"
    head += b"x-b:  \xe9\r\nTransfer-Encoding: chunked\r\n"

    def talk(connection):
        while connection.recv(65536):
            connection.sendall(head + b"set-cookie: a=hush\r\n\r\n2\r\n<p\r\n3\r\n>Hi\r\n0\r\n\r\n")

    scrapy.crawl("linkspider", seed=f"http://127.0.0.1:{listen(talk)}/", warc=NAME)
    assert gzip.decompress((scrapy.folder / NAME).read_bytes()).count(head + b"\r\n") == 2
    assert records(scrapy)["/"].body == b"<p>Hi"
    assert records(scrapy, "request")["/"].head["Accept-Encoding"] == "gzip, deflate"
