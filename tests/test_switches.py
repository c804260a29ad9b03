"""Scrapy's documented switches work on the components that take the stock ones' place."""

import gzip
import json
import signal
import time

import pytest
from scrapy.settings import Settings

from crawler_project.refusal import WrongArguments
from crawler_project.switches import Switches
from tests.server import Reply, page, redirect

STOCK = "scrapy.downloadermiddlewares"


def test_stock_middlewares_that_are_set_to_none_are_off(scrapy, serve):
    names = [
        "retry.Retry",
        "redirect.Redirect",
        "cookies.Cookies",
        "useragent.UserAgent",
        "robotstxt.RobotsTxt",
    ]
    off = json.dumps(dict.fromkeys(f"{STOCK}.{name}Middleware" for name in names))
    home = Reply(page("/500", "/moved"), headers={"Set-Cookie": "a=1"})
    site = serve({"/": home, "/500": Reply(status=500), "/moved": redirect("/new")})
    scrapy.crawl("linkspider", seed=site.url, settings={"DOWNLOADER_MIDDLEWARES": off, "REFERER_ENABLED": 0})
    assert site.paths == ["/", "/500", "/moved"]
    assert not {"Cookie", "User-Agent", "Referer"} & {name for hit in site.log for name in hit.headers}


def test_the_referrer_policy_added_exceptions_and_statistics_work(scrapy, serve):
    site = serve({"/docs/": page("/a"), "/a": page()})
    source = """from crawler_project.spiders import linkspider
class Flaky:
    def process_response(self, request, response):
        if request.url.endswith("/a") and not request.meta.get("retry_times"):
            raise LookupError
        return response
class Own(linkspider.LinkSpider):
    name = "own"
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {Flaky: 800}, "RETRY_EXCEPTIONS": [LookupError]}
    def closed(self, reason):
        import json
        print(json.dumps(self.crawler.stats.get_stats(), default=str))
"""
    result = scrapy.crawl(
        scrapy.write("own.py", source), seed=site.url + "/docs/", settings={"REFERRER_POLICY": "origin"}
    )
    assert (site.pages, result.row("/a")["status"]) == (["/docs/", "/a", "/a"], 200)
    assert site.log[-1].headers["Referer"] == site.url + "/"
    stats = json.loads(result.stdout)
    assert stats["scheduler/enqueued"] == stats["scheduler/dequeued"] == 3
    assert min(stats["downloader/request_bytes"], stats["downloader/response_bytes"]) > 400


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DUPEFILTER_CLASS", "scrapy.dupefilters.BaseDupeFilter"),
        ("SCHEDULER", "scrapy.core.scheduler.Scheduler"),
        ("SCHEDULER_MEMORY_QUEUE", "scrapy.squeues.LifoMemoryQueue"),
        ("DEPTH_PRIORITY", -1),
        ("CONCURRENT_REQUESTS_PER_IP", 2),
    ],
)
def test_a_setting_that_cannot_work_is_refused_by_name(name, value):
    settings = Settings()
    settings.setmodule("crawler_project.settings")
    settings.set(name, value, "cmdline")
    with pytest.raises(WrongArguments, match=name):
        Switches().update_settings(settings)


@pytest.mark.parametrize(
    ("arguments", "number"),
    [({"deny": "(a+)+$"}, signal.SIGTERM), ({"field.x": "//*[//*[//*[//*[//*[@id]]]]]"}, signal.SIGINT)],
)
def test_a_runaway_pattern_or_selector_can_be_stopped(scrapy, serve, arguments, number):
    site = serve({"/": page("/" + "a" * 60 + "!") + "<b></b>" * 300})
    process = scrapy.start(*scrapy.crawl_words("linkspider", seed=site.url, **arguments))
    site.wait_for_hits(2)
    time.sleep(1)
    process.send_signal(number)
    assert scrapy.wait(process).status == 1


def test_outside_a_checkout_genspider_writes_into_the_working_folder(scrapy):
    assert scrapy.run("genspider", "own", "example.com").status == 0
    assert (scrapy.folder / "own.py").exists()


def test_a_user_s_middlewares_keep_their_places_among_ours(scrapy, serve):
    site = serve({"/": Reply(gzip.compress(page().encode()), headers={"Content-Encoding": "gzip"})})
    source = """from crawler_project.spiders import linkspider
def probe(order):
    class Probe:
        def process_request(self, request):
            if request.url.endswith("/"):
                print(order, "agent" if "User-Agent" in request.headers else "bare")
        def process_response(self, request, response):
            if request.url.endswith("/"):
                print(order, "packed" if "Content-Encoding" in response.headers else "plain")
            return response
    Probe.__qualname__ = f"Probe{order}"
    return Probe
class Own(linkspider.LinkSpider):
    name = "own"
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {probe(order): order for order in (450, 595)}}
"""
    result = scrapy.crawl(scrapy.write("own.py", source), seed=site.url)
    assert result.stdout.splitlines() == ["450 bare", "595 agent", "595 packed", "450 plain"]
