import asyncio
import re
import subprocess
import sys

import pytest

from crawler_project import CrawlError, crawl, extract
from tests.server import Reply, page

ITEMS = {
    f"/item/{n}": Reply(f"<title>Item {'x' * n}</title><b class=price>{n}</b>", wait=0.02) for n in range(60)
}
SITE = {"/": page(*ITEMS, "/broken"), "/broken": Reply(status=500)} | ITEMS


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_rows_arrive_inside_a_running_loop_and_can_be_made_again(serve):
    async def prices():
        arguments = {
            "seed": serve(SITE).url,
            "only": ["/item/", "/none/"],
            "field": {"price": ".price"},
            "delay": 0,
        }
        return [row["price"] for row in crawl("linkspider", settings={"RETRY_TIMES": 0}, **arguments)]

    assert asyncio.run(prices()) == [str(n) for n in range(60)]
    assert next(extract(columns=["url", "title"]))["title"] == "Item"


def test_lists_may_hold_compiled_patterns_and_urls_with_spaces(serve):
    site = serve({"/a%20b": page("/OLD", "/tmp", "/draft", "/TMP"), "/TMP": page()})
    deny = [re.compile("(?i)/old"), re.compile("/ tmp  # scratch", re.VERBOSE), "/draft"]
    assert len(list(crawl("linkspider", seeds=[site.url + "/a b"], deny=deny, delay=0))) == 2
    assert site.pages == ["/a%20b", "/TMP"]


def test_leaving_the_loop_stops_the_crawl_and_the_same_call_resumes(serve):
    site = serve(SITE)
    for _ in crawl("linkspider", seed=site.url, delay=0.2, retries=0):
        break
    assert len(site.pages) < len(SITE)
    # A crawl that was still running would hold the job, and this one would be refused.
    rows = list(crawl("linkspider", seed=site.url, delay=0, retries=0))
    assert sorted(row["url"].removeprefix(site.url) for row in rows) == sorted(SITE)
    assert site.pages.count("/") == 1


@pytest.mark.parametrize(
    ("arguments", "status", "message"), [({"dny": "x"}, 2, "Did you mean deny?"), ({}, 1, "HTTP 404")]
)
def test_a_failure_is_raised_with_its_message(serve, arguments, status, message):
    with pytest.raises(CrawlError, match=message) as raised:
        list(crawl("linkspider", seed=serve({}).url, delay=0, **arguments))
    assert raised.value.status == status


OWN_PROCESS = """import sys
from scrapy.crawler import CrawlerProcess
from scrapy.settings import Settings
from crawler_project.spiders.linkspider import LinkSpider
settings = Settings({"FEEDS": {"out.jsonl": {"format": "jsonl"}}})
if sys.argv[2] == "ours":
    settings.setmodule("crawler_project.settings", "default")
process = CrawlerProcess(settings)
process.crawl(LinkSpider, seed=sys.argv[1], delay=0)
process.start()
"""


@pytest.mark.parametrize("settings", ["ours", "stock"])
def test_a_users_own_process_works_or_is_told_what_is_missing(scrapy, serve, settings):
    command = [sys.executable, "-c", OWN_PROCESS, serve({"/": page()}).url, settings]
    result = subprocess.run(command, env=scrapy.env, capture_output=True, text=True, timeout=120)
    assert ("needs the project's settings" in result.stderr) == (settings == "stock")
    assert (scrapy.folder / "out.jsonl").exists() == (settings == "ours")


def test_importing_the_package_loads_nothing_heavy(scrapy):
    code = "import sys; from crawler_project import crawl; sys.exit('scrapy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env=scrapy.env).returncode == 0
