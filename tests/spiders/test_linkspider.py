import threading

import pytest

from tests.server import Reply, page, redirect


def test_a_row_has_the_page_as_a_browser_shows_it(scrapy, serve):
    html = """<title> The\ntitle </title><meta name=description content="About"><style>p {}</style>
        <h1>Head</h1><p><b>O</b>ne<br>two <span hidden>no</span></p><script>no()</script>"""
    site = serve({"/": page("/a#part", "/"), "/a": html})
    result = scrapy.crawl("linkspider", seed=site.url)
    row = result.row("/a")
    assert row.pop("fetched_at").endswith("+00:00")
    assert row == {
        "url": site.url + "/a",
        "status": 200,
        "depth": 1,
        "title": "The title",
        "description": "About",
        "text": "Head\nOne\ntwo",
        "content_type": "text/html; charset=utf-8",
        "referrer": site.url + "/",
        "error": "",
    }
    assert site.pages == ["/", "/a"]


def test_links_go_out_as_a_browser_would_send_them(scrapy, serve):
    html = """<!-- <base href="/old/"> --><a href="..\\up">1</a><a href=" \n/sp\nace ">2</a>
        <a href="a//b">3</a>
        <a href="?b=1&amp;a=/2&amp;c">4</a><a href="/crème?q=crème">5</a><a href="http://[bad">6</a>
        <a href="mailto:a@b.test">7</a><a href="javascript:go()">8</a><a href="/photo.JPG">9</a>
        <iframe src="/frame"></iframe><meta http-equiv=refresh content="60; URL='/later'"></html>
        <a href="/wiki/Node.js">10</a>"""
    reply = Reply(html.encode("cp1252"), headers={"Content-Type": "text/html; charset=windows-1252"})
    site = serve({"/in/here": reply})
    scrapy.crawl("linkspider", seed=site.url + "/in/here")
    assert sorted(site.pages[1:]) == sorted(
        [
            "/up",
            "/space",
            "/in/a//b",
            "/in/here?b=1&a=/2&c",
            "/cr%C3%A8me?q=cr%E8me",
            "/frame",
            "/later",
            "/wiki/Node.js",
        ]
    )


def test_a_page_has_one_row_under_its_final_url(scrapy, serve):
    def cookie_gate(hit):
        return page() if hit.headers["Cookie"] else redirect("/gate", **{"Set-Cookie": "seen=1"})

    site = serve(
        {
            "/": page("/old", "/older", "/new", "/gate", "/q?b=2&a=1"),
            "/old": redirect("/new", 301),
            "/older": redirect("/old", 301),
            "/new": page(),
            "/gate": cookie_gate,
            "/q?b=2&a=1": redirect("/q?a=1&b=2"),
            "/q?a=1&b=2": page(),
        }
    )
    result = scrapy.crawl("linkspider", seed=site.url)
    assert result.paths == ["/", "/gate", "/new", "/q?a=1&b=2"]
    assert {row["status"] for row in result.rows} == {200}
    assert site.paths.count("/new") == 1


def test_odd_redirects_and_content_types_lose_no_page(scrapy, serve):
    xhtml = '<?xml version="1.0"?><html><head><script src="a.js"/></head><body><a href="/x"/></body></html>'
    site = serve(
        {
            "/": page("/a/slash", "/bad", "/xhtml", "/untyped"),
            "/a/slash": redirect("..\\b//c"),
            "/bad": redirect("http://[bad"),
            "/xhtml": Reply(xhtml, headers={"Content-Type": "application/xhtml+xml"}),
            "/untyped": Reply(page("/y"), headers={"Content-Type": ""}),
        }
    )
    result = scrapy.crawl("linkspider", seed=site.url)
    assert result.paths == ["/", "/b//c", "/bad", "/untyped", "/x", "/xhtml", "/y"]
    assert result.row("/bad")["status"] == 302


def test_deny_wins_over_allow_and_the_seed_is_always_fetched(scrapy, serve):
    site = serve(lambda hit: page("/doc/1", "/doc/old", "/blog"))
    assert scrapy.crawl("linkspider", seed=site.url, allow="/doc/", deny="old|/$").paths == ["/", "/doc/1"]
    assert set(scrapy.skipped().values()) == {"rule"}


LINKS = ["site.test/docs/a", "www.site.test/docs/b", "site.test/c", "sub.site.test/", "notsite.test/"]


@pytest.mark.parametrize(("scope", "reached"), [("folder", 2), ("site", 3), ("subdomains", 4), ("web", 5)])
def test_scope(scrapy, serve, scope, reached):
    hub = page(*(f"http://{link}" for link in LINKS), "http://site.test:80/docs/")
    proxy = serve({"http://site.test/docs": redirect("/docs/"), "http://site.test/docs/": hub})
    result = scrapy.crawl("linkspider", seed="http://site.test/docs", proxy=proxy.url, scope=scope)
    assert sorted(row["url"] for row in result.rows[1:]) == sorted(
        f"http://{link}" for link in LINKS[:reached]
    )


def test_each_seed_has_its_own_scope(scrapy, serve):
    two = serve({"/": page(), "/only-from-one": page()})
    one = serve({"/": page(two.url + "/only-from-one")})
    scrapy.write(
        "seeds.txt", f"\ufeffURL\r\n\r\n# mine\r\n{one.url}\r\n{two.url}\r\n{one.url}\r\n".encode("utf-16-le")
    )
    assert scrapy.crawl("linkspider", seeds="seeds.txt").paths == ["/", "/"]


def test_check_links_checks_and_does_not_follow(scrapy, serve):
    other = serve({"/ok": page("/deeper"), "/robots.txt": "User-agent: *\nDisallow: /no"})
    links = (
        page(other.url + "/ok", other.url + "/gone", other.url + "/no", "/file.pdf")
        + "<img srcset='/x.png 2x'>"
    )
    site = serve({"/": links})
    assert scrapy.crawl("linkspider", seed=site.url, check_links=1).paths == ["/"]
    assert other.pages == ["/ok", "/gone"]
    assert other.log[-1].headers["Referer"] == site.url + "/"
    assert len(scrapy.query("SELECT url FROM urls WHERE state = 'failed' AND status = 404")) == 3


def test_a_saved_folder_is_read_without_a_request(scrapy, serve):
    site = serve({})
    scrapy.write("copy/index.html", page(site.url, "../outside.html", title="One"))
    scrapy.write("copy/a b/list.php?page=2", "<!DOCTYPE html>" + page(title="Two"))
    scrapy.write("copy/style.css", "p {}")
    scrapy.write("outside.html", page())
    result = scrapy.crawl("linkspider", seed="copy", delay=None)
    assert (sorted(row["title"] for row in result.rows), site.log) == (["One", "Two"], [])


def test_own_fields_give_own_columns_and_a_dud_is_named(scrapy, practice):
    fields = {"field.title": ".title a", "field.score": "+ tr .score", "field.dud": "video"}
    result = scrapy.crawl(
        "linkspider", seed=practice + "/news", max_depth=0, each="tr.story", out="o.csv", **fields
    )
    assert len(result.rows) == 6
    assert list(result.rows[0]) == ["url", "title", "score", "dud"]
    assert all(row["title"] and row["score"] for row in result.rows)
    assert "field.dud matched nothing" in result.stderr


SUBCLASS = """
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule
from crawler_project.spiders import linkspider

class Headings(linkspider.LinkSpider):
    name = "headings"
    %s
    def parse_page(self, response):
        yield {"url": response.url, "heading": response.css("h1::text").get()}
"""


@pytest.mark.parametrize("rules", ["", "rules = [Rule(LinkExtractor(), 'parse_page', follow=True)]"])
def test_a_subclass_gets_each_page_and_yields_its_own_items(scrapy, serve, rules):
    site = serve({"/": "<h1>Home</h1>" + page("/a", "/gone"), "/a": "<h1>A</h1>" + page("/")})
    result = scrapy.crawl(scrapy.write("own.py", SUBCLASS % rules), seed=site.url, out="out.csv")
    assert result.rows == [
        {"url": site.url + "/", "heading": "Home"},
        {"url": site.url + "/a", "heading": "A"},
    ]


def test_a_second_seed_never_shrinks_the_crawl(scrapy, serve):
    site = serve({"/docs/": page("sub/"), "/docs/sub/": page("../other", "/out"), "/docs/other": page()})
    result = scrapy.crawl("linkspider", seeds=f"{site.url}/docs/ {site.url}/docs/sub/", scope="folder")
    assert result.paths == ["/docs/", "/docs/other", "/docs/sub/"]


def test_more_sites_than_the_scheduler_holds_are_all_crawled(scrapy, serve):
    proxy = serve(lambda hit: page())
    source = "from crawler_project.job import scheduler\nscheduler._SITES_IN_LINE = 3\n" + SUBCLASS % ""
    seeds = " ".join(f"http://site{n * 7 % 20}.test/" for n in range(20))
    assert len(scrapy.crawl(scrapy.write("own.py", source), seeds=seeds, proxy=proxy.url).rows) == 20


OWN = """from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule
from crawler_project.spiders import linkspider
class Own(linkspider.LinkSpider):
    name = "own"
"""
TWO_PAGES = {"/": page("/a", "/gone", title="Home"), "/a": page(title="A")}


@pytest.mark.parametrize(
    "body",
    [
        "def parse_page(self, response): yield from super().parse_page(response)",
        "rules = [Rule(LinkExtractor(), 'parse_page', follow=True)]",
    ],
)
def test_a_subclass_keeps_failures_referrers_titles_and_fields(scrapy, serve, body):
    site, own = serve(TWO_PAGES), scrapy.write("own.py", f"{OWN}    {body}")
    result = scrapy.crawl(own, seed=site.url, columns="url,status,referrer", **{"field.name": "title"})
    assert [list(row.values())[1:] for row in result.rows] == [
        [200, "", "Home"],
        [200, site.url + "/", "A"],
        [404, site.url + "/", ""],
    ]
    assert scrapy.query("SELECT title FROM urls WHERE state = 'done'") == [("Home",), ("A",)]


def test_a_subclasss_allowed_domains_are_its_scope(scrapy, serve):
    proxy = serve(lambda hit: page("http://a.two.test/", "http://three.test/", title=hit.path))
    own = scrapy.write("own.py", f"{OWN}    allowed_domains = ['one.test', 'two.test']")
    result = scrapy.crawl(own, seed="http://one.test/", proxy=proxy.url)
    assert [row["url"] for row in result.rows] == ["http://one.test/", "http://a.two.test/"]


def test_a_nofollow_link_that_is_followed_is_still_nofollow_in_the_graph(scrapy, serve):
    site = serve({"/": "<a href=/a rel=NoFollow>a</a>", "/a": page()})
    assert scrapy.crawl("linkspider", seed=site.url, nofollow="ignore").paths == ["/", "/a"]
    assert scrapy.query("SELECT nofollow FROM edges") == [(1,)]


def test_a_row_that_json_cannot_hold_as_it_is_is_kept(scrapy, serve):
    own = scrapy.write("own.py", OWN + "    def parse_page(self, _): yield {'n': [2**64], 't': 'a\\ud800'}")
    assert scrapy.crawl(own, seed=serve({"/": page()}).url).rows == [{"n": [str(2**64)], "t": "a\ufffd"}]


@pytest.mark.parametrize(
    ("routes", "way_on"),
    [
        ({"/": '<meta name="robots" content="nofollow">' + page("/a")}, "nofollow=ignore"),
        ({"/": page("/a"), "/robots.txt": "User-agent: *\nDisallow: /a"}, "ROBOTSTXT_OBEY=0"),
    ],
)
def test_a_crawl_that_is_stopped_at_its_first_page_says_so(scrapy, serve, routes, way_on):
    summary = scrapy.crawl("linkspider", seed=serve(routes).url).stderr
    assert "stopped at its first page" in summary
    assert way_on in summary


def test_a_page_that_is_being_checked_for_one_seed_is_read_for_another(scrapy, serve):
    is_checked, has_linked = threading.Event(), threading.Event()

    def slow_page(hit):
        is_checked.set()
        has_linked.wait(30)
        return page("/deep")

    def home(hit):
        is_checked.wait(30)
        return page("/slow", "/after")

    def after(hit):
        has_linked.set()
        return page()

    second = serve({"/": home, "/slow": slow_page, "/after": after, "/deep": page()})
    first = serve({"/": page(second.url + "/slow")})
    arguments = {"check_links": 1, "settings": {"CONCURRENT_REQUESTS_PER_DOMAIN": 4}}
    result = scrapy.crawl("linkspider", seeds=f"{first.url} {second.url}", **arguments)
    assert (result.status, result.paths) == (0, ["/", "/", "/after", "/deep", "/slow"])
