"""A user's own `scrapy.Spider` gets the same politeness, safe output and resume."""

import random
import signal
import textwrap
import time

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
        f"/{n}": Reply(page(*(k for k in (2, 3 * n, 3 * n + 1, f"r{3 * n - 1}") if n < 41)), wait=0.01)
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


def test_its_own_middlewares_extensions_and_addons_add_to_the_projects(scrapy, serve):
    other = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /no", "/1": page("/no", "/rewritten")})
    body = f"""
    class Rewrite:
        def process_request(self, request):
            if request.url.endswith("/rewritten"):
                return request.replace(url="{other.url}/")
    custom_settings = dict(DOWNLOADER_MIDDLEWARES={{Rewrite: 543}}, EXTENSIONS={{}}, ADDONS={{}})
    """
    result = scrapy.crawl(spider(scrapy, site, textwrap.dedent(body) + FOLLOW % ""))
    assert (result.status, site.pages, other.paths) == (0, ["/1"], ["/robots.txt"])


@pytest.mark.parametrize("signals", [1, 2])
def test_a_page_whose_awaited_requests_were_cut_short_is_done_again(scrapy, serve, signals):
    site = serve(lambda hit: page())
    body = """
    async def parse(self, response):
        yield {"url": response.url}
        for n in range(4):
            yield {"url": (await response.follow(f"/extra{n}")).url}
    """
    process = scrapy.start(*scrapy.crawl_words(own := spider(scrapy, site, body), delay=0.5))
    site.wait_for_hits(3)
    for _ in range(signals):
        process.send_signal(signal.SIGINT)
        time.sleep(0.02)
    assert "raised" not in scrapy.wait(process).stderr
    assert scrapy.crawl(own).paths == ["/1", *(f"/extra{n}" for n in range(4))]


def test_a_spider_that_logs_in_does_so_again_on_resume(scrapy, serve):
    def route(hit):
        if hit.method == "POST":
            return redirect("/1", **{"Set-Cookie": "in=1"})
        return page(*range(2, 30)) if hit.headers["Cookie"] else Reply(status=403)

    body = """
    async def start(self):
        yield scrapy.FormRequest(self.start_urls[0], formdata={"password": "x"})
    """
    own = spider(scrapy, serve(route), textwrap.dedent(body) + FOLLOW % "", start="/login")
    scrapy.crawl(own, max_pages=5)
    result = scrapy.crawl(own, settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 8})
    assert result.paths == sorted(f"/{n}" for n in range(1, 30))


def test_a_link_back_to_the_start_reaches_another_callback(scrapy, serve):
    body = """
    def parse(self, response):
        yield from response.follow_all(css="a", callback=self.item)
    def item(self, response):
        yield {"url": response.url}
    """
    assert scrapy.crawl(spider(scrapy, serve({"/1": page("/1", "/1")}), body)).paths == ["/1"]


def test_a_redirect_that_the_callback_handles_is_a_page(scrapy, serve):
    body = "handle_httpstatus_list = [302]" + FOLLOW % ""
    result = scrapy.crawl(spider(scrapy, serve({"/1": redirect("/2")}), body))
    assert (result.status, result.paths) == (0, ["/1"])


def test_a_stock_sitemap_spider_spends_neither_budget_nor_depth_on_sitemaps(scrapy, serve):
    site = serve({f"/{n}": page() for n in range(5)})
    urls = "".join(f"<url><loc>{site.url}/{n}</loc></url>" for n in range(5))
    site.routes |= {"/robots.txt": f"Sitemap: {site.url}/map.xml", "/map.xml": f"<urlset>{urls}</urlset>"}
    source = f"""
    from scrapy import spiders
    class Own(spiders.SitemapSpider):
        name, sitemap_urls = "own", ["{site.url}/robots.txt"]
        def parse(self, response):
            yield {{"url": response.url}}
    """
    assert (
        len(scrapy.crawl(scrapy.write("own.py", textwrap.dedent(source)), max_pages=3, max_depth=1).rows) == 3
    )


def test_a_spider_with_only_start_requests_is_told_about_start(scrapy, serve):
    result = scrapy.crawl(spider(scrapy, serve({}), "start_urls = []\ndef start_requests(self): pass"))
    assert result.status == 1
    assert "async def start()" in result.stderr
