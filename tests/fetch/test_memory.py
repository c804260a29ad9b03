import asyncio
import gc
import gzip
import os
import signal
import time
import weakref

from crawler_project.content.extraction import Plan, extract
from crawler_project.fetch.large_pages import abridged
from crawler_project.fetch.room import CAPACITY, Room
from crawler_project.fetch.timeouts import Timeouts
from tests.pages import snapshot
from tests.server import Reply, page

#: Python imports this in every process, the crawler's and those that it starts.
DEADLY_PARSER = """import os, signal
from crawler_project.content.document import Document
read = Document.__init__
def read_or_die(self, snapshot, *others):
    if snapshot.url.endswith("/deadly") or snapshot.url.endswith(os.environ.get("UNLUCKY", "-")):
        os.kill(os.getpid(), signal.SIGKILL)
    read(self, snapshot, *others)
Document.__init__ = read_or_die
"""


def test_a_page_that_kills_the_crawler_is_passed_over_on_resume_and_a_bystander_is_not(scrapy, serve):
    site = serve({"/": page("/a", "/deadly", "/b"), "/a": page(), "/deadly": page(), "/b": page()})
    scrapy.env["PYTHONPATH"] += os.pathsep + str(scrapy.write("hook/sitecustomize.py", DEADLY_PARSER).parent)
    scrapy.env["UNLUCKY"] = "/a"
    assert scrapy.crawl("linkspider", seed=site.url).status == -signal.SIGKILL
    del scrapy.env["UNLUCKY"]
    assert scrapy.crawl("linkspider", seed=site.url).status == -signal.SIGKILL
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, result.paths) == (0, ["/", "/a", "/b", "/deadly"])
    assert [row["url"] for row in result.rows if row["error"]] == [site.url + "/deadly"]
    assert "ended the crawler's process" in result.row("/deadly")["error"]


def test_large_pages_come_whole_and_those_that_would_not_fit_in_memory_are_named(scrapy, serve):
    large = page(text="word " * 200_000)
    routes = {
        "/large": large,
        "/packed": Reply(gzip.compress(large.encode()), headers={"Content-Encoding": "gzip"}),
        "/dense": "<p>x" * 100_000,
        "/fonts": "".join(f"<p><font color=#{n:06x}>text\n" for n in range(6000)),
    }
    site = serve({"/": page(*routes), **routes})
    result = scrapy.crawl("linkspider", seed=site.url, settings={"PAGE_MAXMEMORY": 50_000_000})
    assert [len(result.row(path)["text"]) for path in ("/large", "/packed")] == [999_999] * 2
    assert "PAGE_MAXMEMORY" in result.row("/dense")["error"]
    assert "<font>" in result.row("/fonts")["error"]


def test_bodies_take_turns_in_the_room_and_one_that_is_too_large_goes_alone():
    inside, crowds = [], []

    async def read(room, size):
        await room.take(size)
        inside.append(size)
        crowds.append(len(inside))
        await asyncio.sleep(0.01)
        inside.remove(size)

    async def crawl():
        room = Room()
        await asyncio.gather(*(read(room, CAPACITY * share // 2) for share in (1, 1, 9, 1)))

    asyncio.run(crawl())
    assert crowds == [1, 2, 1, 1]


def test_time_in_which_the_crawler_could_not_read_does_not_count_against_a_download():
    async def download():
        loop = asyncio.get_running_loop()
        answer = loop.create_future()
        loop.call_soon(time.sleep, 0.6)
        loop.call_later(0.65, answer.set_result, "whole")
        await Timeouts().wait(answer, 0.4)
        return answer.result()

    assert asyncio.run(download()) == "whole"


def test_long_texts_that_differ_in_the_middle_still_differ_when_abridged():
    texts = ["word " * 50_000 + middle + " word" * 50_000 for middle in ("one", "two")]
    pages = [extract(snapshot(text), Plan()) for text in texts]
    first, second = (abridged(page).text for page in pages)
    assert first != second
    assert len(first) < len(texts[0]) / 4


def test_garbage_is_collected_as_large_bodies_come():
    """A refused page is held in a cycle, by its exception's frames."""

    class Refused:
        pass

    refused = Refused()
    refused.cycle, held = refused, weakref.ref(refused)
    gc.collect()  # Only a full collection finds what is as old as this now is.
    del refused
    asyncio.run(Room().take(100 * 10**6))
    assert held() is None
