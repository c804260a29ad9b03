"""Judged by the server's log: a link that acts is never requested."""

import pytest

from tests.server import page, redirect

MARKED = """<a href=/a1 data-method=post>Go</a> <a href=/a2 onclick="return confirm('Sure?')">Go</a>
    <a href=/a3 data-confirm=Sure? rel=nofollow>Go</a> <a href="/a4?_wpnonce=1">Go</a> <a href=/hop>Go</a>
    <img src="/a5?action=delete"> <a href=/post/1 data-method=delete data-confirm=Sure?>Go</a>
    <a href=/post/2 data-method=delete>Go</a> <a href=/post/2>Read</a> <a href=/list>All</a>"""
SITE = {"/": MARKED, "/hop": redirect("/a6?do=remove"), "/list": page("/post/1")}
SITE |= {"/post/1": page(), "/post/2": page()}
PLAIN = """import scrapy
class Plain(scrapy.Spider):
    name = "plain"
    async def start(self):
        yield scrapy.Request(self.url, cookies={"session": "1"})
    def parse(self, response):
        yield from response.follow_all(css="a")
"""


@pytest.mark.parametrize("spider", ["linkspider", "mirror"])
def test_no_spider_requests_a_link_that_acts(scrapy, serve, spider):
    site = serve(SITE)
    result = scrapy.crawl(spider, seed=site.url, nofollow="ignore", check_links=1)
    assert sorted(site.pages) == ["/", "/hop", "/list", "/post/1", "/post/2"]
    assert list(scrapy.skipped().values()) == ["action"] * 6
    assert "actions=REGEX" in result.stderr
    assert result.stderr.count(f"\n  {site.url}/") == 3


def test_a_plain_spider_that_logs_in_by_itself_is_held_back_too(scrapy, serve):
    site = serve(SITE | {"/list": page("/post/1", "/logout", "/admin/")})
    scrapy.crawl(scrapy.write("plain.py", PLAIN), url=site.url + "/")
    assert sorted(site.pages) == ["/", "/hop", "/list", "/post/1", "/post/2"]


def test_the_summary_shows_such_a_link_without_its_token(scrapy, serve):
    site = serve({"/": page("/x?action=unsubscribe&_wpnonce=9f86d08188")})
    assert "/x?action=unsubscribe&_wpnonce=…\n" in scrapy.crawl("linkspider", seed=site.url).stderr


def test_the_actions_argument_follows_those_that_match(scrapy, serve):
    site = serve(SITE)
    scrapy.crawl("linkspider", seed=site.url, actions="/a[24]")
    assert [path for path in sorted(site.pages) if path.startswith("/a")] == ["/a2", "/a4?_wpnonce=1"]


@pytest.mark.parametrize(("header", "fetched"), [("Accept-Language", 5), ("X-Member", 2)])
def test_only_a_credential_makes_the_crawl_cautious(scrapy, serve, header, fetched):
    links = page("/blog/how-to-sign-off-an-email", "/wiki/Delete", "/admin/") + "<a href=/x>Delete</a>"
    site = serve(lambda hit: links)
    scrapy.crawl("linkspider", seed=site.url, **{f"header.{header}": "en"})
    assert len(site.pages) == fetched
    assert "/blog/how-to-sign-off-an-email" in site.pages


def test_a_seed_in_an_admin_area_opens_it_but_not_its_editors(scrapy, serve):
    site = serve(lambda hit: page("/admin/orders", "/admin/orders/7/edit"))
    scrapy.crawl("linkspider", seed=site.url + "/admin/", auth="ada:x")
    assert site.pages == ["/admin/", "/admin/orders"]
