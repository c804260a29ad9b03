"""Pages that hang, and renderers that are missing or die."""

import os
import signal
import threading
import time
from pathlib import Path

import pytest

from tests.rendering.pages import javascript, links, scripted, text
from tests.server import HANG_UP, Reply

needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="finds processes through /proc")


def living():
    """The parent and the name of each process, by its ID."""
    processes = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        try:
            name, _, rest = path.read_text().partition("(")[2].rpartition(")")
        except OSError:
            continue
        state, parent = rest.split()[:2]
        if state != "Z":
            processes[int(path.parent.name)] = int(parent), name
    return processes


def descendants(pid):
    """The name of each process below `pid`, parents first."""
    processes, found = living(), {pid: ""}
    while new := {
        child: name for child, (parent, name) in processes.items() if parent in found and child not in found
    }:
        found |= new
    del found[pid]
    return found


@pytest.fixture
def held(serve):
    """A site of three pages. The second waits for data until `release` is set."""

    def data(hit):
        site.reached.set()
        site.release.wait(60)
        return text("data")

    site = serve(
        {"/": scripted(links("/a")), "/a": scripted("get('/data');" + links("/b")), "/data": data, "/b": "b"}
    )
    site.reached, site.release = threading.Event(), threading.Event()
    yield site
    site.release.set()


def assert_stopped(result, message):
    output = result.stdout + result.stderr
    assert result.status == 1
    assert output.count(message) == 1
    assert "Traceback" not in output and "ERROR" not in output and "Warning" not in output
    assert not any(row["error"] for row in result.rows)


def assert_resumes(scrapy, site, render):
    site.release.set()
    result = scrapy.crawl("linkspider", seed=site.url, render=render)
    assert (result.status, result.paths) == (0, ["/", "/a", "/b"])
    assert "data" in result.row("/a")["text"]
    assert site.paths.count("/") == 1


def test_a_missing_chromium_is_refused_before_any_request(scrapy, serve, chromium):
    site = serve({})
    result = scrapy.crawl("linkspider", seed=site.url, render=chromium, settings={"CHROMIUM_PATH": "/none"})
    assert_stopped(result, "Chromium was not found at /none")
    assert site.paths == []


def test_a_chromium_that_does_not_start_stops_the_crawl(scrapy, held, chromium):
    result = scrapy.crawl("linkspider", seed=held.url, render=chromium, settings={"CHROMIUM_PATH": "false"})
    assert_stopped(result, "Chromium did not start")
    assert held.paths == []


def test_a_splash_that_is_down_is_noticed_before_any_request(scrapy, held, serve, splash):
    stand_in = serve({})
    stand_in.down = True
    held.release.set()
    earlier = scrapy.write("out.jsonl", "earlier\n")
    crawl = {"seed": held.url, "render": splash, "out": None}
    result = scrapy.crawl("linkspider", "-O", "out.jsonl", settings={"SPLASH_URL": stand_in.url}, **crawl)
    assert_stopped(result, f"Splash at {stand_in.url}/ does not answer")
    assert (held.paths, earlier.read_text()) == ([], "earlier\n")
    assert scrapy.crawl("linkspider", "-O", "out.jsonl", **crawl).status == 0
    assert held.pages == ["/", "/a", "/data", "/b"]


@pytest.mark.parametrize(("reply", "cause"), [(Reply("", 500), "HTTP 500"), (HANG_UP, "connection lost")])
def test_a_page_fails_for_now_if_its_site_cannot_serve_a_part(scrapy, serve, render, reply, cause):
    app = javascript("get('/data')")
    site = serve(
        {"/": scripted("", '<script src="/app.js"></script>'), "/app.js": app, "/data": text("data")}
    )
    part = "/app.js" if reply.status else "/data"
    working, site.routes[part] = site.routes[part], reply
    result = scrapy.crawl("linkspider", seed=site.url, render=render, retries=0)
    assert result.row("/")["error"] == f"could not be rendered: {site.url}{part} failed ({cause})"
    site.routes[part] = working
    result = scrapy.crawl("linkspider", seed=site.url, render=render, retries=0)
    assert "Resuming" in result.stderr
    assert (result.status, result.row("/")["text"]) == (0, "data")


def test_a_part_that_is_missing_or_on_another_site_is_only_noted(scrapy, serve, render):
    other = serve({"/data": Reply("", 500)})
    site = serve({"/a": scripted("show('kept'); get('/none', String)")})
    site.routes["/b"] = scripted(f"show('kept'); get('{other.url}/data', String)")
    for path in "/a", "/b":
        result = scrapy.crawl("linkspider", seed=site.url + path, render=render, retries=0)
        assert (result.status, result.row(path)["text"]) == (0, "kept")
        assert "scripts or data failed to load" in result.stdout + result.stderr


def test_a_page_that_uses_up_splashs_rounds_is_noted(scrapy, serve, splash):
    page = scripted("(function next(n) { get('/' + n, function () { next(n + 1) }) })(0)")
    site = serve(lambda hit: page if hit.path == "/" else text("x"))
    result = scrapy.crawl("linkspider", seed=site.url, render=splash)
    assert "new requests after 20 rounds" in result.stdout + result.stderr


def test_a_crawl_resumes_after_splash_dies(scrapy, held, splash, own_splash):
    settings = {"SPLASH_URL": own_splash.url}
    process = scrapy.start(*scrapy.crawl_words("linkspider", seed=held.url, render=splash, settings=settings))
    assert held.reached.wait(60)
    own_splash.kill()
    held.release.set()
    assert_stopped(scrapy.wait(process, "out.jsonl"), f"Splash at {own_splash.url}")
    assert_resumes(scrapy, held, splash)


@needs_proc
def test_a_crawl_resumes_after_chromium_dies(scrapy, held, chromium):
    process = scrapy.start(*scrapy.crawl_words("linkspider", seed=held.url, render=chromium))
    assert held.reached.wait(60)
    os.kill(next(pid for pid, name in descendants(process.pid).items() if "chrom" in name), signal.SIGKILL)
    held.release.set()
    assert_stopped(scrapy.wait(process, "out.jsonl"), "Chromium has stopped working")
    assert_resumes(scrapy, held, chromium)


@needs_proc
def test_ctrl_c_leaves_no_browser_and_no_half_rendered_page(scrapy, held, chromium):
    words = scrapy.crawl_words("linkspider", seed=held.url, render=chromium)
    process = scrapy.start(*words, start_new_session=True)
    assert held.reached.wait(60)
    browser = descendants(process.pid).keys()
    os.killpg(process.pid, signal.SIGINT)  # As a terminal does
    assert_stopped(scrapy.wait(process, "out.jsonl"), "The crawl was interrupted")
    deadline = time.monotonic() + 30
    while browser & living().keys():
        assert time.monotonic() < deadline, "the browser is still running"
        time.sleep(0.05)
    assert_resumes(scrapy, held, chromium)


def test_a_page_whose_request_never_ends_is_kept_as_it_stands(scrapy, held, render):
    result = scrapy.crawl("linkspider", seed=held.url + "/a", render=render, settings={"RENDER_WAIT": 2})
    assert (result.status, result.paths) == (0, ["/a", "/b"])
    assert "still loading after RENDER_WAIT" in result.stdout + result.stderr


def test_an_endless_loop_fails_only_its_page_in_chromium(scrapy, serve, chromium):
    site = serve({"/": scripted(links("/a", "/b")), "/a": scripted("for (;;);"), "/b": scripted("show('b')")})
    result = scrapy.crawl("linkspider", seed=site.url, render=chromium, settings={"RENDER_WAIT": 2})
    assert result.row("/a")["error"] == "could not be rendered: its scripts never finished"
    assert (result.status, result.row("/b")["text"]) == (0, "b")


def test_a_page_that_hangs_splash_is_that_pages_failure(scrapy, serve, own_splash):
    site = serve({"/": scripted("for (;;);")})
    settings = {"SPLASH_URL": own_splash.url, "RENDER_WAIT": 0.5}
    scrapy.crawl("linkspider", seed=site.url, render="splash", settings=settings)
    assert scrapy.query("SELECT error FROM urls") == [("could not be rendered: its scripts never finished",)]
