import uuid

import pytest

from tests.endless import html, link, prose

WIDE = {"CONCURRENT_REQUESTS_PER_DOMAIN": 8}
NAMED = [f"/agenda?session={uuid.UUID(int=n + 1)}" for n in range(30)]
NAMED += [f"/story?sid=20260101120{n}" for n in range(9)]


def named_pages(order=NAMED):
    return {path: html("Talks", prose(path)) for path in NAMED} | {"/": html("Home", *map(link, order))}


def forum(*, advert=False):
    """Twenty pages, with a new session ID in every link."""

    def route(hit):
        path = hit.path.partition("?")[0]
        links = [link(f"{page}?sid={uuid.uuid4().hex}") for page in ["/", *(f"/t{n}" for n in range(19))]]
        return html(f"Topic {path}", prose(path), prose(hit.path) * advert, *links)

    return route


@pytest.mark.parametrize("spider", ["linkspider", "mirror"])
def test_pages_whose_ids_look_like_sessions_each_give_their_row(scrapy, serve, spider):
    assert scrapy.crawl(spider, seed=serve(named_pages()).url).paths == sorted(["/", *NAMED])
    if spider == "mirror":
        (home,) = scrapy.folder.glob("mirror/*/index.html")
        assert len({file.read_text() for file in home.parent.iterdir()}) == 40
        assert len({part.partition('"')[0] for part in home.read_text().split('href="')[1:]}) == 39
        assert "http:" not in home.read_text()


@pytest.mark.parametrize(("advert", "settings"), [(False, {}), (True, {}), (False, WIDE)])
def test_a_new_session_id_in_every_link_gives_each_page_once(scrapy, serve, advert, settings):
    site = serve(forum(advert=advert))
    result = scrapy.crawl("linkspider", seed=site.url, settings=settings)
    assert (result.status, len(result.rows), len({row["title"] for row in result.rows})) == (0, 20, 20)
    assert len(site.pages) <= (40 if settings else 25)
    assert "the same page under another session ID" in result.stderr


def test_a_plain_spider_ends_on_such_a_site_too(scrapy, serve):
    source = f"""import scrapy
class Own(scrapy.Spider):
    name, start_urls = "own", ["{serve(forum()).url}/"]
    def parse(self, response):
        yield {{"title": response.css("title::text").get()}}
        yield from response.follow_all(css="a")
"""
    assert len(scrapy.crawl(scrapy.write("own.py", source)).rows) == 20


def test_a_job_that_kept_neither_pages_nor_their_digests_resumes_with_each_row_once(scrapy, serve):
    """As one of format 1 does."""
    site = serve(forum())
    scrapy.crawl("linkspider", seed=site.url, max_pages=1, keep_pages=0)
    scrapy.query("DELETE FROM texts")
    result = scrapy.crawl("linkspider", seed=site.url)
    assert len(result.rows) == len({row["title"] for row in result.rows}) == 20


def test_a_recrawl_that_meets_such_pages_in_another_order_finds_no_change(scrapy, serve):
    site = serve(named_pages())
    scrapy.crawl("linkspider", seed=site.url)
    site.routes = named_pages(NAMED[::-1])
    assert "0 new, 0 changed, 0 gone, 40 same" in scrapy.crawl("linkspider", seed=site.url).stderr


def test_twins_that_differ_only_in_a_picture_or_a_link_are_pages_of_their_own(scrapy, serve):
    routes = {path: html("Talk", f"<img src='/{n}.jpg'>") for n, path in enumerate(NAMED[:5])}
    routes |= {path: html("Talk", link(f"/{n}.pdf")) for n, path in enumerate(NAMED[5:10])}
    site = serve(routes | {"/": html("Home", *map(link, routes))})
    assert len(scrapy.crawl("linkspider", seed=site.url).rows) == 11
