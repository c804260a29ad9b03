import pytest

from tests.runner import Runner
from tests.server import Reply, Server, page, redirect

HOSTILE = "<script>alert(1)</script> [bold]\x1b[31m"


@pytest.fixture(scope="package")
def audit(tmp_path_factory):
    """One finished crawl of a site with every kind of fault. Its servers are stopped."""
    dead = Server({})
    dead.down = True
    unwell = Server({"/robots.txt": Reply(status=500)})
    links = ["/a", "/old", "/gone", "/loop", "/busy", "/secret", "/big", f"{dead.url}/", f"{unwell.url}/"]
    site = Server(
        {
            "/robots.txt": "User-agent: *\nDisallow: /secret",
            "/": page(*links, title="Home", text="The wren’s song. The WREN sang.")
            + '<a href="/ad" rel="nofollow"></a>',
            "/a": page(
                "/gone", "/moved", "/new", "/old", title=HOSTILE, text="A wren, cafe\u0301 [/b] \x1b[2J"
            ),
            "/old": redirect("/new", 301),
            "/new": page("/", "/old", "/deep?b=2&a=1", title="Home", text="Café"),
            "/deep?b=2&a=1": '<meta name="robots" content="noindex"><p>wren unlisted',
            "/moved": redirect("/lost"),
            "/loop": redirect("/loop"),
            "/busy": Reply(status=429, headers={"Retry-After": "0"}),
            "/big": "x" * 20_000,
        }
    )
    scrapy = Runner(tmp_path_factory.mktemp("audit"))
    scrapy.crawl("linkspider", seed=site.url, scope="web", retries=0, settings={"DOWNLOAD_MAXSIZE": 10_000})
    for server in (site, dead, unwell):
        server.shutdown()
        server.server_close()
    scrapy.site, scrapy.dead, scrapy.unwell = site.url, dead.url, unwell.url
    scrapy.rows = lambda *words: scrapy.wait(scrapy.start(*words, "-O", "rows.jsonl"), "rows.jsonl").rows
    return scrapy
