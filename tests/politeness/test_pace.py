"""Judged by the server's log. Only lower bounds on gaps are asserted, so a busy machine cannot fail them."""

import time
from email.utils import formatdate

import pytest

from tests.server import HANG_UP, Reply, in_turn, page

SITE = {"/": page("/a", "/b"), "/a": page(), "/b": page()}
WIDE = {"CONCURRENT_REQUESTS_PER_DOMAIN": 8}


def test_by_default_requests_are_a_second_apart_and_name_the_crawler(scrapy, serve):
    site = serve(SITE)
    scrapy.crawl("linkspider", seed=site.url, delay=None, contact="https://example.org/bot")
    assert site.paths == ["/robots.txt", "/", "/a", "/b"]
    assert min(site.gaps) >= 1
    assert {hit.headers["User-Agent"] for hit in site.log} == {
        "crawler_project/1.0.0 (+https://example.org/bot)"
    }


def test_a_site_that_falls_due_wakes_the_engine_without_its_heartbeat(scrapy, serve):
    """`Job.wake_engine` uses a private name. If that stopped working, this crawl would never end."""
    site = serve(SITE)
    source = (
        "from scrapy.core.engine import ExecutionEngine\n"
        "from crawler_project.spiders import linkspider\n"
        "assert ExecutionEngine._SLOT_HEARTBEAT_INTERVAL\n"
        "ExecutionEngine._SLOT_HEARTBEAT_INTERVAL = 86_400\n"
        "class Own(linkspider.LinkSpider):\n"
        "    name = 'own'\n"
    )
    assert scrapy.crawl(scrapy.write("own.py", source), seed=site.url, delay=0.2).paths == ["/", "/a", "/b"]


def test_by_default_a_site_gets_one_request_at_a_time(scrapy, serve):
    site = serve({path: Reply(body, wait=0.2) for path, body in SITE.items()})
    scrapy.crawl("linkspider", seed=site.url, settings={"AUTOTHROTTLE_ENABLED": 0})
    assert min(site.gaps[1:]) >= 0.2


@pytest.mark.parametrize("rule", ["Crawl-delay: 0.5", "Request-rate: 2/1s"])
def test_robots_txt_sets_a_floor_that_jitter_and_concurrency_cannot_lower(scrapy, serve, rule):
    site = serve(SITE | {"/robots.txt": f"User-agent: *\n{rule}"})
    scrapy.crawl("linkspider", seed=site.url, settings=WIDE | {"DOWNLOAD_DELAY_JITTER": 0.5})
    assert len(site.log) == 4
    assert min(site.gaps) >= 0.5


def test_autothrottle_lengthens_the_gap(scrapy, serve):
    site = serve({path: Reply(body, wait=0.1) for path, body in SITE.items()})
    scrapy.crawl("linkspider", seed=site.url, settings={"AUTOTHROTTLE_TARGET_CONCURRENCY": 0.2})
    assert site.gaps[-1] >= 0.45


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("retry_after", [lambda: "2", lambda: formatdate(time.time() + 3, usegmt=True)])
def test_retry_after_holds_the_whole_site_and_no_other(scrapy, serve, status, retry_after):
    refusal = in_turn(lambda: Reply(status=status, headers={"Retry-After": retry_after()}), page)
    site, other = serve(SITE | {"/a": lambda hit: refusal(hit)()}), serve(SITE)
    result = scrapy.crawl("linkspider", seeds=f"{site.url} {other.url}", delay=0.2)
    refused = site.paths.index("/a")
    assert site.gaps[refused] >= 2
    assert other.log[-1].time < site.log[refused + 1].time
    assert [row["status"] for row in result.rows] == [200] * 6


def test_without_retry_after_the_wait_doubles(scrapy, serve):
    site = serve({"/": in_turn(Reply(status=429), Reply(status=429), page())})
    assert scrapy.crawl("linkspider", seed=site.url).row("/")["status"] == 200
    assert site.gaps[1] >= 1
    assert site.gaps[2] >= 2


def test_a_long_wait_leaves_the_job_unfinished_and_holds_in_the_next_run(scrapy, serve):
    site = serve(SITE | {"/a": Reply(status=503, headers={"Retry-After": "86400"})})
    for _ in range(2):
        result = scrapy.crawl("linkspider", seed=site.url)
        assert (result.status, result.paths) == (1, ["/"])
        assert "asked us to wait until" in result.stderr
        assert site.pages == ["/", "/a"]


def test_the_pace_holds_across_a_kill(scrapy, serve):
    site = serve({"/": page("/a"), "/a": page(), "/robots.txt": "User-agent: *\nCrawl-delay: 2"})
    process = scrapy.start(*scrapy.crawl_words("linkspider", seed=site.url))
    site.wait_for_hits(2)
    process.kill()
    process.wait()
    assert scrapy.crawl("linkspider", seed=site.url).paths == ["/", "/a"]
    assert min(site.gaps) >= 2


def test_server_errors_are_retried_and_client_errors_are_not(scrapy, serve):
    site = serve({"/": page("/500", "/404", "/flaky"), "/500": Reply(status=500)})
    site.routes["/flaky"] = in_turn(Reply(status=502), page())
    result = scrapy.crawl("linkspider", seed=site.url)
    assert [site.paths.count(path) for path in ("/500", "/404", "/flaky")] == [4, 1, 2]
    assert [result.row(path)["status"] for path in ("/500", "/404", "/flaky")] == [500, 404, 200]
    assert result.status == 0


def test_a_dead_site_and_a_silent_one_do_not_stop_the_rest(scrapy, serve):
    site, dead, silent = serve(SITE), serve({}), serve(lambda hit: Reply(wait=30))
    dead.down = True
    seeds = f"{dead.url} {silent.url} {site.url}"
    result = scrapy.crawl("linkspider", seeds=seeds, retries=0, settings={"DOWNLOAD_TIMEOUT": 3})
    errors = {row["url"]: row["error"] for row in result.rows}
    assert (result.status, len(result.rows)) == (0, 5)
    assert "connection lost" in errors[dead.url + "/"]
    assert "timed out" in errors[silent.url + "/"]


def test_a_site_that_fails_page_after_page_is_left_for_the_next_run(scrapy, serve):
    site = serve(lambda hit: None if hit.path == "/robots.txt" else Reply(status=502))
    result = scrapy.crawl("linkspider", seeds=" ".join(f"{site.url}/{n}" for n in range(99)), retries=0)
    assert (result.status, result.rows, len(site.pages)) == (1, [], 25)


def test_a_checked_link_whose_site_asks_for_a_long_wait_does_not_hold_the_crawl(scrapy, serve):
    busy = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 86400"})
    result = scrapy.crawl("linkspider", seed=serve({"/": page(busy.url)}).url, check_links=1)
    assert (result.status, scrapy.skipped()) == (0, {busy.url + "/": "not checked"})


def test_many_sites_on_one_server_get_eight_times_one_sites_pace(scrapy, serve):
    proxy = serve(lambda hit: Reply(page(), wait=0.1))
    seeds = " ".join(f"http://s{n}.one.test/" for n in range(40))
    result = scrapy.crawl("linkspider", seeds=seeds + " http://two.test/", proxy=proxy.url, delay=0.2)
    times = [hit.time for hit in proxy.log if "one.test" in hit.path]
    assert (len(result.rows), len(times)) == (41, 80)
    assert min(later - earlier for earlier, later in zip(times, times[8:], strict=False)) >= 0.3


def test_a_request_on_a_dropped_connection_is_sent_again_at_the_sites_pace(scrapy, serve):
    site = serve({"/": page("/a"), "/a": in_turn(HANG_UP, page())})
    assert scrapy.crawl("linkspider", seed=site.url, delay=0.5).row("/a")["status"] == 200
    assert min(site.gaps) >= 0.5
