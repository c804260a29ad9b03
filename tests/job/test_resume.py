import random
import resource
import signal
import time

import pytest

from tests.runner import read_rows
from tests.server import HANG_UP, Reply, in_turn, page

WIDE = {"CONCURRENT_REQUESTS_PER_DOMAIN": 8}
FORMATS = ["csv", "jsonl", "json", "xml", "xlsx"]


def tree(size, wait=0.0):
    """Pages /1 to /size, each linking to its two children and to the root."""
    routes = {
        f"/{n}": Reply(
            page(*(f"/{k}" for k in (1, 2 * n, 2 * n + 1) if k <= size), text=f"é {n} " * 99), wait=wait
        )
        for n in range(1, size + 1)
    }
    return routes, sorted(routes)


def interrupt(scrapy, site, words, hits, *signals):
    process = scrapy.start(*words)
    site.wait_for_hits(len(site.log) + hits)
    for number in signals:
        process.send_signal(number)
        time.sleep(0.01)
    return scrapy.wait(process)


@pytest.mark.parametrize("spider", ["linkspider", "sitemapspider", "idspider"])
def test_kills_at_random_moments_leave_every_row_once_in_every_format(scrapy, serve, spider):
    routes, paths = tree(400, wait=0.02)
    site = serve(routes)
    site.routes = routes | {"/sitemap.xml": "\n".join(site.url + path for path in paths)}
    start = {"linkspider": {"seed": site.url + "/1"}, "sitemapspider": {"seed": site.url}}
    arguments = start.get(spider, {"template": site.url + "/{id}"})
    outputs = [word for suffix in FORMATS for word in ("-o", f"out.{suffix}")]
    words = scrapy.crawl_words(spider, *outputs, out=None, max_depth=-1, settings=WIDE, **arguments)
    chance = random.Random(spider)
    ways = [[signal.SIGKILL]] * 4 + [[signal.SIGINT], [signal.SIGINT] * 2, [signal.SIGTERM]]
    for signals in chance.sample(ways, len(ways)):
        result = interrupt(scrapy, site, words, chance.randrange(1, 50), *signals)
        assert result.status != 0
        assert "Traceback" not in result.stderr
    result = scrapy.run(*words)
    assert result.status == 0
    assert "Resuming" in result.stderr
    for suffix in FORMATS:
        rows = read_rows(scrapy.folder / f"out.{suffix}")
        assert sorted(row["url"].removeprefix(site.url) for row in rows) == paths
    assert len(site.pages) < 400 + 7 * 32


@pytest.mark.parametrize("limit", [200_000, 450_000])
def test_a_full_disk_stops_the_crawl_and_loses_nothing(scrapy, serve, limit):
    routes, paths = tree(300)
    words = scrapy.crawl_words("linkspider", seed=serve(routes).url + "/1", max_depth=-1, out="out.csv")
    full = scrapy.run(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert full.status == 1
    assert "Cannot write" in full.stderr
    assert "Traceback" not in full.stderr
    assert scrapy.wait(scrapy.start(*words), "out.csv").paths == paths


def test_an_output_that_cannot_be_written_stops_the_crawl(scrapy, serve):
    site = serve(tree(300, wait=0.01)[0])
    result = scrapy.crawl("linkspider", "-o", "/dev/full:csv", out=None, seed=site.url + "/1", max_depth=-1)
    assert result.status == 1
    assert "No space left" in result.stderr
    assert len(site.pages) < 300


@pytest.fixture
def interrupted(scrapy, serve):
    """The command of a crawl to out.jsonl that has been interrupted, and the paths that it should give."""
    routes, paths = tree(60, wait=0.01)
    site = serve(routes)
    words = scrapy.crawl_words("linkspider", seed=site.url + "/1")
    scrapy.write("out.jsonl", '{"url": "http://earlier/0"}')
    interrupt(scrapy, site, words, 20, signal.SIGINT)
    return words, ["/0", *paths]


def test_a_torn_last_row_is_completed(scrapy, interrupted):
    words, paths = interrupted
    scrapy.write("out.jsonl", (scrapy.folder / "out.jsonl").read_bytes()[:-1500])
    assert scrapy.wait(scrapy.start(*words), "out.jsonl").paths == paths


def test_what_someone_else_added_to_the_file_is_kept(scrapy, interrupted):
    words, paths = interrupted
    with (scrapy.folder / "out.jsonl").open("a") as file:
        file.write('{"url": "http://later/00"}\n')
    assert scrapy.wait(scrapy.start(*words), "out.jsonl").paths == sorted([*paths, "/00"])


def test_an_edited_file_is_left_alone_and_a_deleted_one_is_written_anew(scrapy, interrupted):
    words, paths = interrupted
    edited = (scrapy.folder / "out.jsonl").read_text().replace("Page", "Edited")
    path = scrapy.write("out.jsonl", edited)
    result = scrapy.run(*words)
    assert (result.status, path.read_text()) == (1, edited)
    assert "has been changed" in result.stderr
    path.unlink()
    assert scrapy.wait(scrapy.start(*words), "out.jsonl").paths == paths[1:]


def test_capital_o_on_a_job_that_had_finished_replaces_whatever_the_file_holds(scrapy, serve):
    words = scrapy.crawl_words("linkspider", "-O", "out.csv", seed=serve(tree(3)[0]).url + "/1", out=None)
    scrapy.run(*words, "-a", "max_pages=1")
    scrapy.write("out.csv", "from another crawl")
    assert scrapy.wait(scrapy.start(*words), "out.csv").paths == ["/1", "/2", "/3"]


@pytest.mark.parametrize("outage", [HANG_UP, Reply(status=502)])
@pytest.mark.parametrize("hits", [0, 20, 55])
def test_an_outage_burns_no_page(scrapy, serve, outage, hits):
    routes, paths = tree(60)
    site = serve(lambda hit: routes.get(hit.path) if back or len(site.log) < hits else outage)
    back = False
    result = scrapy.crawl("linkspider", seed=site.url + "/1", settings=WIDE, retries=1)
    assert result.status == 1
    assert not hits or {row["status"] for row in result.rows} == {200}
    back = True
    result = scrapy.crawl("linkspider", seed=site.url + "/1")
    assert (result.status, result.paths) == (0, paths)


def test_a_network_that_drops_between_sites_burns_no_site(scrapy, serve):
    up = {"http://one.test/": page("http://two.test/"), "http://two.test/": page()}
    proxy = serve(lambda hit: up.get(hit.path) if back or len(proxy.log) < 3 else HANG_UP)
    arguments, back = {"seed": "http://one.test/", "scope": "web", "proxy": proxy.url, "retries": 0}, False
    assert scrapy.crawl("linkspider", **arguments).status == 1
    back = True
    assert [row["status"] for row in scrapy.crawl("linkspider", **arguments).rows] == [200, 200]


def test_one_page_that_hangs_up_is_an_error_row(scrapy, serve):
    result = scrapy.crawl("linkspider", seed=serve({"/": page("/a"), "/a": HANG_UP}).url, retries=0)
    assert (result.status, result.row("/a")["error"]) == (0, "connection lost")


@pytest.mark.parametrize("out", ["out.csv", "out.json"])
def test_the_next_run_of_a_job_replaces_the_rows_of_passing_failures(scrapy, serve, out):
    site = serve({"/": page("/a", "/gone"), "/a": in_turn(Reply(status=500), page("/b")), "/b": page()})
    for expected in (
        {"/": "200", "/a": "500", "/gone": "404"},
        {"/": "200", "/a": "200", "/b": "200", "/gone": "404"},
    ):
        result = scrapy.crawl("linkspider", seed=site.url, retries=0, out=out, settings={"JOBDIR": "job"})
        assert {path: str(result.row(path)["status"]) for path in result.paths} == expected
    assert site.pages == ["/", "/a", "/gone", "/a", "/b"]
