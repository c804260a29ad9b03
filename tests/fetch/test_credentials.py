import gzip

import pytest

from tests.server import Reply, page, redirect

TOKEN = "a81Hk2mZ0qTT"
PAGES = {"/": page("/a", "/b"), "/a": page(), "/b": page()}


@pytest.mark.parametrize(
    ("second", "resumes"), [({"auth": "ada:renewed"}, True), ({"auth": "bob:x"}, False), ({}, False)]
)
def test_only_the_same_user_resumes_a_logged_in_job(scrapy, serve, second, resumes):
    site = serve(PAGES)
    scrapy.crawl("linkspider", seed=site.url, auth="ada:x", max_pages=2, out=None)
    assert ("Resuming" in scrapy.crawl("linkspider", seed=site.url, out=None, **second).stderr) == resumes
    assert site.pages.count("/") == 2 - resumes


def test_a_named_job_is_refused_to_a_crawl_that_is_not_logged_in(scrapy, serve):
    arguments = {"seed": serve(PAGES).url, "settings": {"JOBDIR": "job"}}
    scrapy.crawl("linkspider", out=None, **arguments, **{"header.Cookie": "s=1"})
    result = scrapy.crawl("linkspider", **arguments)
    assert (result.status, result.rows) == (2, [])
    assert scrapy.crawl("linkspider", **arguments, **{"header.Cookie": "s=2"}).status == 0


def test_a_token_in_a_seed_from_the_environment_is_only_on_the_wire(scrapy, serve):
    def route(hit):
        if TOKEN not in hit.path:
            return Reply(status=403)
        if hit.path.startswith("/go"):
            return redirect(f"/a?token={TOKEN}")
        body = page(f"/go?token={TOKEN}", f"{other.url}/?t={TOKEN}", text=f"Your key: {TOKEN}")
        return Reply(gzip.compress(body.encode()), headers={"Content-Encoding": "gzip"})

    site, other = serve(route), serve({})
    scrapy.env["S"] = f"{site.url}/?token={TOKEN}"
    result = scrapy.crawl("mirror", "-L", "DEBUG", seed="env:S", warc="w.warc.gz", check_links=1)
    assert result.paths == ["/?token=REDACTED1_", "/a?token=REDACTED1_"]
    assert {row["status"] for row in result.rows} == {200}
    files = [path for path in scrapy.folder.rglob("*") if path.is_file()]
    written = [gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in files]
    assert TOKEN not in str([result.stderr, files, written, other.paths, [str(h.headers) for h in other.log]])


@pytest.mark.parametrize(
    ("hosts", "secrets_for", "told"),
    [
        ("a.one.test b.one.test", None, {"a.one.test", "b.one.test"}),
        ("one.test two.test", "two.test", {"two.test"}),
        ("one.test two.test", "all", {"one.test", "two.test"}),
        ("one.test two.test", None, None),
        ("one.test two.test", "three.test", None),
    ],
)
def test_with_several_domains_credentials_go_where_the_user_says(scrapy, serve, hosts, secrets_for, told):
    proxy = serve(lambda hit: page())
    seeds = " ".join(f"http://{host}/" for host in hosts.split())
    arguments = {"auth": "ada:x", "header.Accept-Language": "fr", "secrets_for": secrets_for}
    result = scrapy.crawl("linkspider", seeds=seeds, proxy=proxy.url, **arguments)
    if told is None:
        assert (result.status, proxy.log) == (2, [])
        assert "secrets_for" in result.stderr
    else:
        assert {hit.headers["Host"] for hit in proxy.log if "Authorization" in hit.headers} == told
        assert {hit.headers["Accept-Language"] for hit in proxy.log} == {"fr"}


def test_a_user_name_is_not_masked_in_the_log(scrapy, serve):
    form = "<form method=post action=/in><input name=log><input name=pwd type=password></form>"
    site = serve({"/login": form, "/in": redirect("/"), "/": page("/admin-notes")})
    fields = {"form.log": "admin", "form.pwd": "sesame"}
    assert (
        "/admin-notes (404)"
        in scrapy.crawl("linkspider", seed=site.url, login=site.url + "/login", **fields).stderr
    )


def test_a_job_that_holds_its_seeds_token_resumes_with_each_page_once(scrapy, serve):
    site = serve(lambda hit: page(f"/a?token={TOKEN}", f"/b?token={TOKEN}", title=hit.path[:2]))
    seed = scrapy.env["S"] = f"{site.url}/?token={TOKEN}"
    scrapy.crawl("linkspider", seed=seed, max_pages=2)
    scrapy.query("DELETE FROM job WHERE name = 'user'")  # As in format 1
    assert [row["title"] for row in scrapy.crawl("linkspider", seed="env:S").rows] == ["/?", "/a", "/b"]


def test_a_plain_spiders_arguments_are_not_stored(scrapy, serve):
    source = f"import scrapy\nclass Own(scrapy.Spider):\n  name, start_urls = 'own', ['{serve(PAGES).url}']"
    scrapy.crawl(scrapy.write("own.py", source + "\n  def parse(self, response): pass"), password=TOKEN)
    assert TOKEN.encode() not in (scrapy.job / "job.sqlite").read_bytes()
