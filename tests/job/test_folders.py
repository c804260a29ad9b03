import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from tests.server import Reply, page

JOB = {"JOBDIR": "job"}


def test_a_finished_job_starts_over_and_ten_are_kept(scrapy, serve):
    site = serve({"/": page()})
    scrapy.crawl("linkspider", seed=site.url)
    for number in range(2, 12):
        shutil.copytree(scrapy.job, str(scrapy.job).removesuffix("1") + str(number))
    scrapy.crawl("linkspider", seed=site.url)
    assert site.pages == ["/", "/"]
    assert len(list(scrapy.folder.glob(".scrapy/jobs/linkspider-*"))) == 10


@pytest.mark.parametrize("settings", [{}, JOB])
def test_a_command_that_is_refused_leaves_the_job_as_it_was(scrapy, serve, settings):
    site = serve({"/": page("/a"), "/a": Reply(status=503, headers={"Retry-After": "999"})})
    arguments = {"seed": site.url, "out": "out.json", "settings": settings}
    scrapy.crawl("linkspider", **arguments)
    assert scrapy.crawl("linkspider", fresh=1, **arguments).status == 2
    assert scrapy.query("SELECT count(*) FROM rows") == [(1,)]


def test_a_fresh_start_that_gets_no_page_leaves_the_job_as_it_was(scrapy, serve):
    site = serve({"/": page("/a"), "/a": page()})
    scrapy.crawl("linkspider", seed=site.url, settings=JOB)
    login = {"login": site.url + "/missing", "form.user": "ada"}
    assert scrapy.crawl("linkspider", seed=site.url, fresh=1, settings=JOB, **login).status == 1
    assert scrapy.query("SELECT count(*) FROM rows") == [(2,)]


def test_a_second_process_on_the_job_is_refused(scrapy, serve):
    release = threading.Event()
    site = serve({"/": lambda hit: release.wait(60) and page()})
    first = scrapy.start(*scrapy.crawl_words("linkspider", seed=site.url))
    site.wait_for_hits(2)
    second = scrapy.crawl("linkspider", seed=site.url, fresh=1)
    release.set()
    assert (second.status, len(site.log)) == (1, 2)
    assert "Another process" in second.stderr
    assert scrapy.wait(first, "out.jsonl").paths == ["/"]


def test_a_job_from_other_arguments_is_refused_unless_fresh(scrapy, serve):
    site = serve({"/": page()})
    scrapy.crawl("linkspider", seed=site.url, settings=JOB)
    result = scrapy.crawl("linkspider", seed=site.url, deny="x", settings=JOB)
    assert (result.status, len(site.pages)) == (2, 1)
    assert "other arguments" in result.stderr
    assert scrapy.crawl("linkspider", seed=site.url, deny="x", fresh=1, settings=JOB).status == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"not a database" * 99, "damaged"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:20_000] + b"\xff" * 20_000 + data[40_000:], "damaged"),
        (lambda data: data[:60] + (99).to_bytes(4) + data[64:], "newer release"),
    ],
)
def test_a_damaged_or_newer_store_is_refused_and_left_alone(scrapy, serve, spoil, message):
    site = serve({"/": page()})
    scrapy.crawl("linkspider", seed=site.url, settings=JOB)
    store = scrapy.folder / "job/job.sqlite"
    store.write_bytes(spoilt := spoil(store.read_bytes()))
    result = scrapy.crawl("linkspider", seed=site.url, settings=JOB)
    assert (result.status, result.paths, store.read_bytes()) == (1, ["/"], spoilt)
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_a_job_of_format_1_resumes(scrapy, serve):
    """format_1.sql is a dump of an interrupted job. Never change it: it stands for what users have stored."""
    (scrapy.folder / "job").mkdir()
    with closing(sqlite3.connect(scrapy.folder / "job/job.sqlite")) as store:
        store.executescript(Path(__file__).with_name("format_1.sql").read_text())
    proxy = serve(lambda hit: page())
    result = scrapy.crawl("linkspider", seed="http://site.test/", proxy=proxy.url, settings=JOB)
    assert (result.status, result.paths) == (0, ["/", "/a", "/b"])
    assert proxy.pages == ["http://site.test/b"]
