import gzip
import os
import resource
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.server import Reply, page, redirect

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
LARGE = os.urandom(1024) * 5000


def file(body, content_type, **headers):
    return Reply(body, headers={"Content-Type": content_type, **headers})


IMAGE = file(SVG, "image/svg+xml")


def copy_of(scrapy, server):
    """The saved files of one server, by path."""
    root = scrapy.folder / "mirror" / server.url.removeprefix("http://").replace(":", "+")
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def versioned(versions):
    """Routes that answer If-None-Match. `versions` may be changed between runs."""

    def answer(hit):
        if (reply := versions.get(hit.path)) is None:
            return None
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        tag = f'"{hash(reply.body)}"'
        if reply.status == 200 and hit.headers["If-None-Match"] == tag:
            return Reply(status=304)
        return Reply(reply.body, reply.status, {**reply.headers, "ETag": tag})

    return answer


def test_the_copy_lacks_nothing_in_chromium_with_the_servers_stopped(scrapy, serve):
    playwright = pytest.importorskip("playwright.sync_api", reason="needs the chromium extra")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    other = serve({"/lib": file("document.title += ' ran'", "application/javascript"), "/far": IMAGE})
    home = f"""<!doctype html><base href="/static/"><title>Café</title>
        <link rel=stylesheet href="main?v=1" crossorigin>
        <script src="{other.url}/lib" integrity=x crossorigin></script>
        <h1>Hi</h1><img src="{other.url}/far"><picture><source srcset="wide 1x"><img></picture>
        <img src="data:," data-late="/late.svg"><form action="/find"></form>
        <p style="background:url('/moved')">Text<iframe src="/frame"></iframe><a href="/old#end">On</a>"""
    site = serve(
        {
            "/": file(home.encode("latin-1"), "text/html; charset=iso-8859-1"),
            "/static/main?v=1": file('@import "/css/type.css";', "text/css"),
            "/css/type.css": file("h1{color:rgb(1,2,3);background:url(../dot)}", "text/css"),
            "/moved": redirect("/dot"),
            "/dot": IMAGE,
            "/late.svg": IMAGE,
            "/static/wide": IMAGE,
            "/frame": '<img src="/dot">',
            "/old": redirect("/docs/new page?a=1", 301),
            "/docs/new%20page?a=1": '<title>New</title><img src="../dot">',
        }
    )
    result = scrapy.crawl("mirror", seed=site.url)
    assert "mirror/index.html" in result.stderr
    assert "forms that need the server" in result.stderr and "on 1 page" in result.stderr
    site.down = other.down = True
    flags = "--disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync"
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch_persistent_context(
            scrapy.folder / "profile",
            executable_path=chromium,
            args=flags.split(),
            chromium_sandbox=os.geteuid() != 0,
        )
        tab, failed = browser.new_page(), []
        tab.on("requestfailed", lambda request: failed.append(request.url))
        tab.goto((scrapy.folder / "mirror/index.html").as_uri(), wait_until="commit")
        tab.wait_for_url("**/127*/index.html")
        assert tab.title() == "Café ran"
        assert tab.evaluate("getComputedStyle(document.querySelector('h1')).color") == "rgb(1, 2, 3)"
        assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [9, 9, 9]
        tab.click("a")
        tab.wait_for_url("file:**/*#end")
        assert (tab.title(), failed) == ("New", [])
        browser.close()


def test_linked_files_are_saved_and_only_pages_give_rows(scrapy, serve):
    other = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    home = page("/docs", "/docs/setup", "/DOCS", "/a.pdf", "/notes", "/gone", "/lost.zip", other.url + "/")
    site = serve(
        {
            "/": home + f'<img src="{other.url}/i.png">',
            "/docs": "lower",
            "/DOCS": "upper",
            "/docs/setup": page("/docs"),
            "/a.pdf": file(b"%PDF", "application/pdf"),
            "/notes": file("n" * 50_000, "text/plain"),
        }
    )
    result = scrapy.crawl("mirror", seed=site.url)
    copy = copy_of(scrapy, site)
    assert (result.status, result.paths) == (0, ["/", "/DOCS", "/docs", "/docs/setup", "/gone"])
    assert "4 fetched" in result.stderr
    assert len({name.lower() for name in copy}) == 6
    assert (copy["a.pdf"], copy["notes.txt"]) == (b"%PDF", b"n" * 50_000)
    assert b'href="../docs.html"' in copy["docs/setup.html"]
    assert f'href="{site.url}/gone"'.encode() in copy["index.html"]
    assert other.paths == ["/robots.txt"]
    assert len(site.pages) == len(set(site.pages))


def test_a_folder_and_its_index_share_a_file_only_if_they_are_the_same(scrapy, serve):
    home = page("/index.html", "/d/", "/d/index.html")
    site = serve({"/": home, "/index.html": home, "/d/": "one", "/d/index.html": "two"})
    scrapy.crawl("mirror", seed=site.url)
    copy = copy_of(scrapy, site)
    assert b'href="index.html"' in copy.pop("index.html")
    assert sorted(content[-3:] for content in copy.values()) == [b"one", b"two"]


def test_links_are_followed_from_the_head_and_from_a_page_taken_for_a_file(scrapy, serve):
    site = serve({"/": "<link rel=next href=/two><object data=/a></object>", "/a": page("/b"), "/two": "2"})
    scrapy.crawl("mirror", seed=site.url)
    assert sorted(site.pages) == ["/", "/a", "/b", "/two"]


def test_what_an_svg_image_or_a_manifest_names_is_saved_and_stays_on_an_update(scrapy, serve):
    routes = {
        "/": "<link rel=manifest href=/manifest.json><object data=/map.svg></object>",
        "/manifest.json": file(r'{"icons": [{"src": "\/icon.svg"}]}', "application/json"),
        "/map.svg": file('<svg><image href="/tile.svg"/></svg>', "image/svg+xml"),
        "/icon.svg": IMAGE,
        "/tile.svg": IMAGE,
    }
    site = serve(versioned(routes))
    scrapy.crawl("mirror", seed=site.url)
    copy = copy_of(scrapy, site)
    assert copy["manifest.json"] == b'{"icons": [{"src": "icon.svg"}]}'
    assert copy["map.svg"] == b'<svg><image href="tile.svg"/></svg>'
    assert "last saved: 5 files" in scrapy.crawl("mirror", seed=site.url).stderr
    assert copy_of(scrapy, site) == copy


def test_depth_zero_saves_one_page_with_what_it_needs(scrapy, serve):
    home = page("/next", "/a.pdf", "/i.svg") + '<img src="/i.svg"><iframe src="/frame"></iframe>'
    site = serve({"/": home, "/frame": '<img src="/j.svg">', "/i.svg": IMAGE, "/j.svg": IMAGE})
    scrapy.crawl("mirror", seed=site.url, max_depth=0)
    assert sorted(site.pages) == ["/", "/frame", "/i.svg", "/j.svg"]


def test_a_second_run_fetches_only_changes_and_a_failed_one_changes_nothing(scrapy, serve):
    versions = {"/": page("/a", "/b", title="Home") + "<img src=/i>", "/a": "one", "/i": IMAGE, "/b": "kept"}
    site = serve(versioned(versions))
    scrapy.crawl("mirror", seed=site.url, out=None)
    versions |= {"/a": page("/new"), "/new": "new", "/b": Reply("broken", 500)}
    second = scrapy.crawl("mirror", seed=site.url, retries=0)
    copy = copy_of(scrapy, site)
    assert "Unchanged since they were last saved: 2 files" in second.stderr
    assert (second.row("/")["title"], second.row("/")["status"]) == ("Home", 200)
    assert b'href="new.html"' in copy["a.html"]
    assert b'href="b.html"' in copy["index.html"]
    assert copy["b.html"].endswith(b"kept")
    site.down = True
    assert scrapy.crawl("mirror", seed=site.url, retries=0).status == 1
    assert copy_of(scrapy, site) == copy


def test_a_folder_of_the_first_release_is_updated_with_conditional_requests(scrapy, serve):
    for name in ("index.html", "a.html", "s.css", "i.svg"):
        scrapy.write(f"mirror/site.test/{name}", "as it was")
    with closing(sqlite3.connect(scrapy.write("mirror/.mirror/catalogue.sqlite", ""))) as catalogue:
        catalogue.executescript(Path(__file__).with_name("first_release.sql").read_text())
    routes = {"/old": redirect("/a"), "/a": "two", "/late.svg": IMAGE, "/robots.txt": ""}
    proxy = serve(lambda hit: routes.get(hit.path.removeprefix("http://site.test"), Reply(status=304)))
    result = scrapy.crawl("mirror", seed="http://site.test/", proxy=proxy.url)
    conditional = [hit.path for hit in proxy.log if hit.headers["If-None-Match"] == '"1"']
    assert sorted(conditional) == [f"http://site.test/{path}" for path in ("", "a", "i.svg", "s.css")]
    assert (result.status, result.row("/")["title"]) == (0, "Home")
    copy = {path.name: path.read_text() for path in (scrapy.folder / "mirror/site.test").iterdir()}
    assert (copy["a.html"][-3:], copy["s.css"], copy["i.svg"]) == ("two", "a{b:url(i.svg)}", "as it was")
    # That release did not know this attribute.
    assert copy["index.html"].endswith('<a href="a.html">a</a><img src="late.svg" data-late="late.svg">')


def test_large_files_arrive_whole_however_they_are_sent(scrapy, serve):
    site = serve(
        {
            "/": page("/sized", "/endless.zip", "/packed"),
            "/sized": file(LARGE, "application/octet-stream"),
            "/endless.zip": lambda hit: file(iter([LARGE]), "application/zip"),
            "/packed": file(gzip.compress(LARGE, 0), "text/plain", **{"Content-Encoding": "gzip"}),
        }
    )
    # They could not pass through memory under this limit.
    scrapy.crawl("mirror", seed=site.url, settings={"DOWNLOAD_MAXSIZE": 4_500_000})
    copy = copy_of(scrapy, site)
    assert [copy[name] == LARGE for name in ("sized", "endless.zip", "packed.txt")] == [True] * 3


@pytest.mark.parametrize("size", [2_000_000, len(LARGE)])
def test_a_full_disk_stops_the_mirror_and_the_next_run_completes_it(scrapy, serve, size):
    site = serve({"/": page("/big.zip"), "/big.zip": file(LARGE[:size], "application/zip")})
    words = scrapy.crawl_words("mirror", seed=site.url)
    full = scrapy.run(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6)))
    assert (full.status, "Cannot write" in full.stderr, "Traceback" in full.stderr) == (1, True, False)
    assert "big.zip" not in copy_of(scrapy, site)
    assert scrapy.run(*words).status == 0
    assert copy_of(scrapy, site)["big.zip"] == LARGE[:size]
    assert b'href="big.zip"' in copy_of(scrapy, site)["index.html"]


def test_a_killed_mirror_resumes_to_a_whole_copy(scrapy, serve):
    routes = {f"/{n}": Reply(page("/", title=n) + f"<img src=/{n}.svg>", wait=0.005) for n in range(80)}
    site = serve({"/": page(*routes), **routes, **{f"{path}.svg": IMAGE for path in routes}})
    process = scrapy.start(*scrapy.crawl_words("mirror", seed=site.url))
    site.wait_for_hits(100)
    process.kill()
    process.wait()
    (scrapy.folder / "mirror").rename(scrapy.folder / "away")
    assert "fresh=1" in scrapy.crawl("mirror", seed=site.url).stderr
    (scrapy.folder / "away").rename(scrapy.folder / "mirror")
    result = scrapy.crawl("mirror", seed=site.url)
    copy = copy_of(scrapy, site)
    assert (result.status, len(result.rows), len(copy), site.pages.count("/")) == (0, 81, 161, 1)
    assert not any(b'href="/' in content or site.url.encode() in content for content in copy.values())


def test_the_user_s_own_index_page_stays(scrapy, serve):
    own = scrapy.write("mirror/index.html", "mine")
    result = scrapy.crawl("mirror", seed=serve({"/": page()}).url)
    assert (result.status, own.read_text()) == (0, "mine")


def test_a_dir_that_cannot_be_written_is_refused_before_any_request(scrapy, serve):
    site = serve({"/": page()})
    result = scrapy.crawl("mirror", seed=site.url, dir=scrapy.write("taken", ""))
    assert (result.status, "dir: " in result.stderr, site.log) == (2, True, [])


@pytest.mark.parametrize(
    ("changes", "link"),
    [
        ({"/a": redirect("/login?next=/a"), "/login?next=/a": page("/")}, "a.html"),
        ({"/a": redirect("/closed"), "/b": redirect("/closed"), "/closed": page("/")}, "a.html"),
        ({"/": redirect("/closed"), "/closed": page()}, "a.html"),
        ({"/i.svg": redirect("/b")}, "a.html"),
        ({"/a": redirect("/maintenance"), "/maintenance": page("/")}, "a.html"),
        ({"/i.svg": "<h1>Maintenance</h1>", "/s.css": "<h1>Maintenance</h1>"}, "a.html"),
        ({"/a": redirect("/moved"), "/moved": page("/")}, "moved.html"),
    ],
)
def test_saved_files_give_way_to_a_move_but_not_to_a_login_or_a_notice(scrapy, serve, changes, link):
    home = page("/a", "/b") + "<img src=/i.svg><link rel=stylesheet href=/s.css>"
    site = serve({"/": home, "/a": page("/"), "/b": "b", "/i.svg": IMAGE, "/s.css": file("a{}", "text/css")})
    scrapy.crawl("mirror", seed=site.url)
    before = copy_of(scrapy, site)
    site.routes |= changes
    result = scrapy.crawl("mirror", seed=site.url)
    before["index.html"] = before["index.html"].replace(b"a.html", link.encode())
    assert before.items() <= copy_of(scrapy, site).items()
    assert '/index.html">' in (scrapy.folder / "mirror/index.html").read_text()
    assert ("Kept the saved copy" in result.stderr) == (link == "a.html")


@pytest.mark.parametrize("off_site", [True, False])
def test_only_a_file_that_waits_on_the_site_itself_holds_back_an_update(scrapy, serve, off_site):
    busy = {"/i.png": Reply(status=429, headers={"Retry-After": "3600"})}
    cdn, site = serve(busy), serve(busy | {"/": page(text="old")})
    scrapy.crawl("mirror", seed=site.url)
    site.routes["/"] = page(text="new") + f"<img src={(cdn if off_site else site).url}/i.png>"
    assert scrapy.crawl("mirror", seed=site.url).status == 1
    assert (b"new" in copy_of(scrapy, site)["index.html"]) == off_site


def test_an_archive_stays_packed_and_a_file_may_unpack_to_more_than_memory_takes(scrapy, serve):
    text = b"a" * 2_000_000
    packed, encoding = gzip.compress(text), {"Content-Encoding": "gzip"}
    routes = {
        "/x.tar.gz": file(packed, "application/x-tar", **encoding),
        "/get?v=1": file(packed, "application/gzip", **encoding),
        "/big.txt": file(packed, "text/plain", **encoding),
    }
    site = serve({"/": page(*routes), **routes})
    result = scrapy.crawl("mirror", seed=site.url, settings={"DOWNLOAD_MAXSIZE": 1_000_000})
    copy = copy_of(scrapy, site)
    assert (copy["x.tar.gz"], copy["get@v=1"], copy["big.txt"] == text) == (packed, packed, True)
    assert "DOWNLOAD_MAXSIZE" not in result.stderr
