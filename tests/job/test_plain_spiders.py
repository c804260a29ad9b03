"""A user's own `scrapy.Spider` gets the same politeness, safe output and resume."""

import random
import textwrap

import pytest

from tests.server import Reply, page, redirect


def spider(scrapy, site, body, start="/1"):
    source = "import scrapy\nclass Own(scrapy.Spider):\n    name = 'own'\n"
    source += f"    start_urls = ['{site.url}{start}']\n"
    return scrapy.write("own.py", source + textwrap.indent(textwrap.dedent(body), "    "))


FOLLOW = """
def parse(self, response, **arguments):
    yield {"url": response.url}
    yield from response.follow_all(css="a", %s)
"""


@pytest.mark.parametrize(
    "options",
    [
        "cb_kwargs={'n': 1}",
        "callback=lambda response: self.parse(response)",
        "headers={'X-Key': 'hunter2'}, method='GET'",
    ],
)
def test_it_resumes_after_kills_and_stores_no_secret(scrapy, serve, options):
    routes = {
        f"/{n}": Reply(page(*(k for k in (1, 3 * n, 3 * n + 1, f"r{3 * n - 1}") if n < 41)), wait=0.01)
        for n in range(1, 122)
    }
    site = serve(routes | {f"/r{n}": redirect(f"/{n}") for n in range(122)})
    words = scrapy.crawl_words(spider(scrapy, site, FOLLOW % options), out="out.csv")
    chance = random.Random(3)
    for _ in range(3):
        process = scrapy.start(*words)
        site.wait_for_hits(len(site.log) + chance.randrange(25, 45))
        process.kill()
        process.wait()
    assert scrapy.wait(scrapy.start(*words), "out.csv").paths == sorted(routes)
    assert b"hunter2" not in (scrapy.job / "job.sqlite").read_bytes()


def test_it_is_polite(scrapy, serve):
    links = (
        page("/2", "/no", "http://elsewhere.test/", "file:///etc/hostname") + "<a rel=nofollow href=/x>x</a>"
    )
    site = serve(
        {"/robots.txt": "User-agent: *\nCrawl-delay: 0.4\nDisallow: /no", "/1": links, "/2": page("/1")}
    )
    result = scrapy.crawl(spider(scrapy, site, "allowed_domains = ['127.0.0.1']" + FOLLOW % ""))
    assert site.pages == result.paths == ["/1", "/2"]
    assert min(site.gaps) >= 0.4
    assert sorted(scrapy.skipped().values()) == ["nofollow", "robots", "scope", "scope"]


def test_awaited_requests_keep_the_pace(scrapy, serve):
    site = serve(lambda hit: page())
    body = """
    async def parse(self, response):
        for n in range(2):
            yield {"url": (await response.follow(f"/extra{n}")).url}
    """
    assert scrapy.crawl(spider(scrapy, site, body), delay=0.4).paths == ["/extra0", "/extra1"]
    assert min(site.gaps) >= 0.4


def test_posts_repeats_errbacks_and_start_items_all_give_their_rows(scrapy, serve):
    site = serve({"/1": page(), "/form": lambda hit: hit.body.decode()})
    body = """
    async def start(self):
        yield {"from": "start"}
        yield scrapy.Request(self.start_urls[0])
    def parse(self, response):
        for value in "aab":
            yield scrapy.FormRequest(response.urljoin("/form"), formdata={"v": value}, callback=self.echo)
        for _ in range(2):
            yield response.follow("/gone", dont_filter=True, errback=lambda failure: [{"error": "gone"}])
    def echo(self, response):
        yield {"sent": response.text}
    """
    result = scrapy.crawl(spider(scrapy, site, body), out="out.csv")
    assert sorted(",".join(row.values()) for row in result.rows) == [
        ",,gone",
        ",,gone",
        ",v=a,",
        ",v=b,",
        "start,,",
    ]


def test_an_endless_start_ends_with_the_budget(scrapy, serve):
    site = serve(lambda hit: page())
    body = """
    async def start(self):
        for n in range(10**9):
            yield scrapy.Request(f"{self.start_urls[0]}/{n}")
    def parse(self, response):
        yield {"url": response.url}
    """
    result = scrapy.crawl(spider(scrapy, site, body), max_pages=5)
    assert (result.status, len(result.rows)) == (0, 5)


def test_a_callback_that_raises_exits_1_in_one_line(scrapy, serve):
    own = spider(scrapy, serve({"/1": page()}), "def parse(self, response): 1 / 0")
    result = scrapy.crawl(own)
    assert result.status == 1
    assert "ZeroDivisionError: division by zero (own.py, line 5)" in result.stderr
    assert "Traceback" not in result.stderr
    assert "Traceback" in scrapy.crawl(own, "-L", "INFO").stderr


def test_a_request_for_robots_txt_that_redirects_does_not_deadlock(scrapy, serve):
    site = serve({"/robots.txt": redirect("/rules"), "/rules": "# hello"})
    own = spider(
        scrapy, site, "def parse(self, response): yield {'text': response.text}", start="/robots.txt"
    )
    assert scrapy.crawl(own).rows == [{"text": "# hello"}]
