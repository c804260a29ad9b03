import pytest

from tests.server import HANG_UP, Reply, page, redirect

SITE = {"/": page("/open", "/private/a"), "/open": page(), "/private/a": page()}
RULES = "User-agent: *\nDisallow: /private"


def test_forbidden_pages_are_skipped_by_name(scrapy, serve):
    site = serve(SITE | {"/robots.txt": "\ufeff" + RULES})
    result = scrapy.crawl("linkspider", seed=site.url)
    assert site.paths == ["/robots.txt", "/", "/open"]
    assert "1 robots" in result.stderr


def test_the_stock_setting_turns_it_off(scrapy, serve):
    site = serve(SITE | {"/robots.txt": RULES})
    scrapy.crawl("linkspider", seed=site.url, settings={"ROBOTSTXT_OBEY": False})
    assert site.paths == ["/", "/open", "/private/a"]


@pytest.mark.parametrize(
    "answer",
    [
        Reply(status=503),
        Reply(status=429),
        HANG_UP,
        Reply("User-", headers={"Content-Length": 99, "Connection": "close"}),
    ],
)
def test_an_unreachable_robots_txt_forbids_everything(scrapy, serve, answer):
    site = serve(SITE | {"/robots.txt": answer})
    result = scrapy.crawl("linkspider", seed=site.url, retries=0)
    assert (result.status, site.pages) == (1, [])
    assert "robots.txt could not be read" in result.stderr


@pytest.mark.parametrize("answer", [Reply("User-agent: *\nDisallow: /", 403), redirect("/robots.txt")])
def test_an_unavailable_robots_txt_allows_everything(scrapy, serve, answer):
    assert len(scrapy.crawl("linkspider", seed=serve(SITE | {"/robots.txt": answer}).url).rows) == 3


def test_five_redirects_are_followed_to_any_site(scrapy, serve):
    other = serve({f"/{n}": redirect(f"/{n + 1}") for n in range(1, 5)} | {"/5": RULES})
    site = serve(SITE | {"/robots.txt": redirect(other.url + "/1")})
    assert scrapy.crawl("linkspider", seed=site.url).paths == ["/", "/open"]


def test_a_forbidden_seed_is_explained(scrapy, serve):
    site = serve(SITE | {"/robots.txt": "User-agent: crawler_project\nDisallow: /"})
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, site.pages) == (1, [])
    assert "robots.txt forbids it" in result.stderr


def test_a_seed_that_moves_to_another_site_takes_the_crawl_there_under_its_rules(scrapy, serve):
    new = serve(SITE | {"/robots.txt": RULES})
    result = scrapy.crawl("linkspider", seed=serve({"/": redirect(new.url)}).url)
    assert [row["url"] for row in result.rows] == [new.url + "/", new.url + "/open"]


NOFOLLOW = {
    "/": page("/meta", "/header", "/other-bot") + '<a rel="ugc NoFollow" href="/x">x</a>',
    "/meta": '<meta name="ROBOTS" content="none">' + page("/y"),
    "/header": Reply(page("/z"), headers={"X-Robots-Tag": "crawler_project: nofollow"}),
    "/other-bot": Reply(page("/fine"), headers={"X-Robots-Tag": "otherbot: noindex, nofollow"}),
}


def test_nofollow_is_obeyed_in_links_tags_and_headers(scrapy, serve):
    site = serve(NOFOLLOW)
    scrapy.crawl("linkspider", seed=site.url)
    assert site.pages == ["/", "/meta", "/header", "/other-bot", "/fine"]
    assert scrapy.skipped() == {f"{site.url}/{name}": "nofollow" for name in "xyz"}


def test_nofollow_can_be_ignored(scrapy, serve):
    assert len(scrapy.crawl("linkspider", seed=serve(NOFOLLOW).url, nofollow="ignore").rows) == 8


def test_a_page_is_fetched_if_any_link_to_it_may_be_followed(scrapy, serve):
    site = serve({"/": '<a rel=nofollow href="/x">x</a>' + page("/a"), "/a": page("/x"), "/x": page()})
    assert scrapy.crawl("linkspider", seed=site.url).row("/x")["depth"] == 2


def test_a_robots_txt_on_a_site_that_asks_for_a_long_wait_holds_its_own_site_too(scrapy, serve):
    busy = serve(lambda hit: Reply(status=429, headers={"Retry-After": 3600}))
    site = serve({"/robots.txt": redirect(busy.url + "/robots.txt")})
    assert (scrapy.crawl("linkspider", seed=site.url).status, len(site.log), len(busy.log)) == (1, 1, 1)


def test_a_link_by_a_scheme_that_the_site_does_not_serve_fails_alone(scrapy, serve):
    site = serve({"/": lambda hit: page(site.url.replace("http:", "https:") + "/secure", "/a"), "/a": page()})
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, result.row("/a")["status"]) == (0, 200)
    assert "robots.txt" in result.row("/secure")["error"]
