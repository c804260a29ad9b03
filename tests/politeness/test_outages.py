import pytest

from tests.server import HANG_UP, Reply, in_turn, page

SITE = {"/": page("/hub", title="Home"), "/hub": page("/leaf", title="Hub"), "/leaf": page(title="Leaf")}


def test_retries_are_spread_over_time(scrapy, serve):
    site = serve(SITE | {"/hub": in_turn(Reply(status=502), Reply(status=502), SITE["/hub"])})
    assert scrapy.crawl("linkspider", seed=site.url, settings={"RETRY_WAIT": 0.3}).paths == sorted(SITE)
    assert site.gaps[2] >= 0.3
    assert site.gaps[3] >= 0.6


@pytest.mark.parametrize("outage", [Reply(status=502), HANG_UP])
@pytest.mark.parametrize("path", ["/hub", "/robots.txt"])
def test_what_failed_for_a_passing_reason_gets_a_last_try(scrapy, serve, outage, path):
    site = serve(SITE | {path: in_turn(outage, outage, outage, SITE.get(path))})
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, [row["status"] for row in result.rows]) == (0, [200] * 3)


def test_a_site_that_went_down_is_tried_once_more(scrapy, serve):
    site = serve(lambda hit: HANG_UP if 2 < len(site.log) <= 8 else SITE.get(hit.path))
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, [row["status"] for row in result.rows]) == (0, [200] * 3)


def test_a_requests_own_delay_holds_it_back_and_no_other(scrapy, serve):
    site = serve(lambda hit: page())
    source = f"""import scrapy
class Own(scrapy.Spider):
    name, start_urls = "own", ["{site.url}/"]
    def parse(self, response):
        yield response.follow("/late", self.done, meta={{"delay": 1}})
        yield response.follow("/soon", self.done)
    def done(self, response):
        yield {{"url": response.url}}
"""
    scrapy.crawl(scrapy.write("own.py", source))
    assert site.pages == ["/", "/soon", "/late"]
    assert site.log[-1].time - site.log[1].time >= 1
