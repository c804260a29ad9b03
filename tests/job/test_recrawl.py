import re
import stat
import time
import zlib

import pytest

from tests.server import Reply, page, redirect

BIRDS = {
    f"/{name}": page(title=name, text=f"The {name} sings.") for name in ("wren", "heron", "swift", "rook")
}


@pytest.fixture
def site(serve):
    """Answers conditional requests, and notes the paths that it sent in full."""

    def route(hit):
        body = server.content.get(hit.path)
        if not isinstance(body, str):
            return body
        tag = f'"{zlib.crc32(body.encode())}"'
        if hit.headers["If-None-Match"] == tag:
            return Reply(status=304)
        server.sent.append(hit.path)
        return Reply(body, headers={"ETag": tag, "Set-Cookie": "visitor=c00kie"})

    server = serve(route)
    server.content, server.sent = (
        {"/": page("/all", title="Home"), "/all": page(*BIRDS, title="All")} | BIRDS,
        [],
    )
    return server


def crawl(scrapy, site, spider="linkspider", **arguments):
    site.sent.clear()
    words = scrapy.crawl_words(spider, "-O", "out.csv", out=None, **{"seed": site.url} | arguments)
    return scrapy.wait(scrapy.start(*words), "out.csv")


def changes(scrapy, site, *job):
    rows = scrapy.wait(scrapy.start("report", *job, "--table", "changes", "-O", "c.csv"), "c.csv").rows
    return {row["url"].removeprefix(site.url): (row["change"], row["detail"]) for row in rows}


def test_a_recrawl_downloads_what_changed_and_still_gives_every_row(scrapy, site):
    crawl(scrapy, site, columns="url,text,change")
    site.content |= {
        "/wren": page("/tern", title="wren", text="The wren is shy."),
        "/tern": page(title="Tern"),
    }
    site.content["/heron"] += "<!-- cached -->"
    del site.content["/rook"]
    result = crawl(scrapy, site, columns="url,text,change")
    assert sorted(site.sent) == ["/heron", "/tern", "/wren"]
    assert {path: result.row(path)["change"] for path in result.paths} == {
        **dict.fromkeys(["/", "/all", "/heron", "/swift"], "same"),
        "/wren": "changed",
        "/tern": "new",
    }
    assert result.row("/swift")["text"] == "The swift sings."
    assert "1 new, 1 changed, 1 gone, 4 same" in result.stderr
    found = changes(scrapy, site)
    assert (found["/tern"], found["/rook"], len(found)) == (("new", "Tern"), ("gone", "HTTP 404"), 3)
    assert "“The wren sings.” → “The wren is shy.”" in found["/wren"][1]


def test_a_page_that_nothing_links_to_any_more_is_gone(scrapy, site):
    crawl(scrapy, site)
    site.content["/all"] = page("/wren", "/heron", "/swift", title="All")
    crawl(scrapy, site)
    assert changes(scrapy, site)["/rook"] == ("gone", "nothing leads to it any more")


@pytest.mark.parametrize(("arguments", "hub"), [({"max_pages": 1}, None), ({}, Reply(status=500))])
def test_a_page_that_was_not_reached_is_neither_gone_nor_new_later(scrapy, site, arguments, hub):
    crawl(scrapy, site)
    whole = site.content.copy()
    site.content["/all"] = hub or whole["/all"]
    assert "0 new, 0 changed, 0 gone" in crawl(scrapy, site, **arguments).stderr
    site.content = whole
    assert "0 new, 0 changed, 0 gone, 6 same" in crawl(scrapy, site, fresh=1).stderr
    assert site.sent == []


def test_a_trusted_lastmod_spares_the_request(scrapy, site):
    def sitemap(wren):
        times = dict.fromkeys(BIRDS, "2020-01-01T10:00:00Z") | {"/wren": wren}
        entries = "".join(
            f"<url><loc>{site.url}{p}</loc><lastmod>{t}</lastmod></url>" for p, t in times.items()
        )
        site.content["/sitemap.xml"] = f"<urlset>{entries}</urlset>"

    sitemap("2020-01-01T10:00:00Z")
    crawl(scrapy, site, "sitemapspider")
    sitemap("2020-01-01T11:00:00Z")
    site.log.clear()
    assert crawl(scrapy, site, "sitemapspider", lastmod="trust").paths == sorted(BIRDS)
    assert site.pages == ["/sitemap.xml", "/wren"]


def test_a_named_job_says_that_it_fetched_nothing_and_recrawls_with_fresh(scrapy, site):
    named = {"settings": {"JOBDIR": "job"}}
    crawl(scrapy, site, **named)
    assert "nothing was fetched" in crawl(scrapy, site, **named).stderr
    site.content["/wren"] = page(title="wren", text="Flown")
    assert len(crawl(scrapy, site, fresh=1, **named).rows) == 6
    assert (site.sent, list(changes(scrapy, site, "job"))) == (["/wren"], ["/wren"])
    assert {path.name for path in (scrapy.folder / "job").iterdir()} <= {"job.sqlite", "lock"}


def test_another_user_is_not_given_the_pages_of_a_logged_in_run(scrapy, site):
    crawl(scrapy, site, auth="ada:x")
    crawl(scrapy, site)
    assert len(site.sent) == 6


def test_a_job_is_its_owners_alone_and_holds_no_cookie(scrapy, site):
    assert "kB)" in crawl(scrapy, site).stderr
    for path in [scrapy.job, *scrapy.job.iterdir()]:
        assert not stat.S_IMODE(path.stat().st_mode) & 0o077
    assert b"c00kie" not in (scrapy.job / "job.sqlite").read_bytes()


def test_a_page_that_the_run_before_did_not_keep_is_not_new(scrapy, site):
    crawl(scrapy, site, max_pages=2, keep_pages=0)
    crawl(scrapy, site)
    assert "0 new, 0 changed, 0 gone, 4 same" in crawl(scrapy, site).stderr


def test_a_page_that_now_redirects_to_a_login_is_not_gone_and_nor_is_what_it_led_to(scrapy, serve):
    site = serve({"/": page("/hub", text="Home"), "/hub": page("/a", text="Hub"), "/a": page(text="Wren")})
    scrapy.crawl("linkspider", seed=site.url)
    site.routes |= {"/hub": redirect("/login"), "/login": page(title="Welcome")}
    assert " 0 gone" in scrapy.crawl("linkspider", seed=site.url).stderr


def test_a_deleted_id_is_gone(scrapy, serve):
    site = serve({f"/{n}": page(title="x" * n) for n in range(1, 8)})
    scrapy.crawl("idspider", template=site.url + "/{id}")
    del site.routes["/5"]
    assert "0 new, 0 changed, 1 gone, 6 same" in scrapy.crawl("idspider", template=site.url + "/{id}").stderr


def test_autothrottle_eases_off_again_when_a_site_answers_304(scrapy, serve):
    def route(hit):
        if "If-None-Match" not in hit.headers:
            return Reply(page(*range(12), title=hit.path), headers={"ETag": '"1"'})
        time.sleep(0.6 * (hit.path == "/"))
        return Reply(status=304)

    site = serve(route)
    scrapy.crawl("linkspider", seed=site.url)
    settings = {"AUTOTHROTTLE_DEBUG": 1, "LOG_LEVEL": "INFO"}
    log = scrapy.crawl("linkspider", seed=site.url, settings=settings).stderr
    delays = [int(delay) for delay in re.findall(r"delay: *(\d+) ms", log)]
    assert max(delays) >= 600 > delays[-1]
