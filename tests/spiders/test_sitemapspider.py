import gzip

import pytest

from tests.server import Reply, page, redirect


def urlset(*entries):
    urls = (
        f"<url><loc>{loc}</loc><lastmod>{day}</lastmod></url>"
        for loc, _, day in (e.partition(" ") for e in entries)
    )
    return f"<urlset>{''.join(urls)}</urlset>"


def index(*locs):
    return (
        "<sitemapindex>" + "".join(f"<sitemap><loc>{loc}</loc></sitemap>" for loc in locs) + "</sitemapindex>"
    )


@pytest.fixture
def site(serve):
    return serve({"/a": page("/unlisted"), "/b": page(), "/about": page()})


@pytest.mark.parametrize("seed", ["", "/robots.txt", "/about", "/maps/all"])
def test_sitemaps_are_found_from_any_seed_and_loops_end(scrapy, site, seed):
    site.routes |= {
        "/robots.txt": f"Sitemap: {site.url}/maps/all",
        "/maps/all": index(
            *(site.url + path for path in ("/maps/all", "/moved", "/gone", "/text.gz", "/one"))
        ),
        "/moved": redirect("/maps/all"),
        "/text.gz": Reply(
            gzip.compress(f"{site.url}/a\n".encode()), headers={"Content-Type": "application/gzip"}
        ),
        "/one": "\n <?xml version='1.0'?>" + urlset("http://[bad", site.url + "/b", "http://other.test/"),
    }
    result = scrapy.crawl("sitemapspider", seed=site.url + seed, max_depth=0)
    assert (result.status, result.paths) == (0, ["/a", "/b"])
    assert len(site.paths) == len(set(site.paths))


def test_sitemap_xml_is_the_fallback_and_since_and_deny_filter(scrapy, site):
    entries = "/a 2026-03-01", "/old 2025-01-01", "/b", "/about 2026-05-05"
    site.routes["/sitemap.xml"] = urlset(*(site.url + entry for entry in entries))
    result = scrapy.crawl("sitemapspider", seed=site.url, since="2026-03-01", deny="about")
    assert result.paths == ["/a", "/b"]
    assert sorted(scrapy.skipped().values()) == ["older than since", "rule"]


def test_a_site_that_has_moved_is_followed(scrapy, serve, site):
    site.routes["/sitemap.xml"] = urlset(site.url + "/a")
    old = serve(lambda hit: redirect(site.url + hit.path, 301))
    assert scrapy.crawl("sitemapspider", seed=old.url).paths == ["/a"]


@pytest.mark.parametrize("answer", [None, page()])
def test_no_sitemap_exits_1(scrapy, site, answer):
    site.routes["/sitemap.xml"] = answer
    result = scrapy.crawl("sitemapspider", seed=site.url)
    assert (result.status, result.rows) == (1, [])
    assert "No sitemap" in result.stderr


def test_a_seed_that_is_a_listed_page_gets_its_row(scrapy, site):
    site.routes["/sitemap.xml"] = urlset(site.url + "/about")
    assert scrapy.crawl("sitemapspider", seed=site.url + "/about").paths == ["/about"]


@pytest.mark.parametrize("place", ["/sitemap-index.xml", "/named.xml"])
def test_a_sitemap_is_found_under_other_names(scrapy, site, place):
    site.routes |= {
        "/": '<link rel="sitemap" href="/named.xml">',
        "/sitemap.xml": page(),
        place: urlset(site.url + "/a", site.url + "/"),
    }
    result = scrapy.crawl("sitemapspider", seed=site.url)
    assert (result.status, result.paths) == (0, ["/", "/a"])
    assert "0 failed" in result.stderr
    assert (
        scrapy.run("survey", site.url, "-a", "delay=0", "-s", "RDAP_BOOTSTRAP_URL=").stdout.count(place) == 1
    )


@pytest.mark.parametrize("spider", ["linkspider", "mirror"])
def test_a_spider_that_follows_links_can_start_from_sitemaps_too(scrapy, site, spider):
    site.routes |= {
        "/": page("/b", "/sitemap_index.xml"),
        "/sitemap_index.xml": Reply(urlset(site.url + "/a"), headers={"Content-Type": "text/xml"}),
        "/unlisted": page(),
    }
    result = scrapy.crawl(spider, seed=site.url, sitemaps=1)
    assert (result.status, result.paths) == (0, ["/", "/a", "/b", "/unlisted"])


def test_each_seed_gets_the_entries_of_its_folder(scrapy, serve):
    site = serve({path: page() for path in ("/x/", "/y/", "/x/1", "/y/z/1", "/z/1")})
    site.routes["/sitemap.xml"] = urlset("/x/1", "/y/z/1", "/z/1")
    result = scrapy.crawl("linkspider", seeds=f"{site.url}/x/ {site.url}/y/", scope="folder", sitemaps=1)
    assert result.paths == ["/x/", "/x/1", "/y/", "/y/z/1"]


def test_a_sitemap_that_the_server_fails_to_give_is_no_success(scrapy, serve):
    index = "<sitemapindex>" + "".join(f"<sitemap><loc>{{0}}/{name}.xml</loc></sitemap>" for name in "ab")
    index += "</sitemapindex>"
    routes = {"/sitemap.xml": lambda hit: index.format(site.url), "/b.xml": Reply(status=502), "/p": page()}
    site = serve(routes | {"/a.xml": lambda hit: f"<urlset><url><loc>{site.url}/p</loc></url></urlset>"})
    result = scrapy.crawl("sitemapspider", seed=site.url)
    assert (result.status, result.paths) == (1, ["/p"])
    assert "/b.xml, so its pages are missing" in result.stderr


def test_a_mirror_reads_an_unchanged_sitemap_again(scrapy, site):
    def sitemap(hit):
        is_unchanged = hit.headers.get("If-None-Match")
        return Reply(status=304) if is_unchanged else Reply(urlset("/b"), headers={"ETag": '"1"'})

    site.routes |= {"/": page(), "/sitemap.xml": sitemap}
    for out in ("first.jsonl", "second.jsonl"):
        assert scrapy.crawl("mirror", seed=site.url, sitemaps=1, out=out).paths == ["/", "/b"]


def test_a_page_of_a_site_with_no_sitemap_is_not_blamed_on_a_rule(scrapy, site):
    result = scrapy.crawl("sitemapspider", seed=site.url + "/about")
    assert "asked for as a sitemap" in result.stderr
    assert "allow=" not in result.stderr


@pytest.mark.parametrize(
    "markup",
    ["".join(f"<p><font color=#{n:06x}>text" for n in range(1500)), "<br>" * 1_100_000],
    ids=["left open", "memory"],
)
def test_a_page_past_a_limit_is_not_parsed_for_its_sitemap(scrapy, site, markup):
    site.routes |= {
        "/about": "<link rel=sitemap href=/named.xml>" + markup,
        "/sitemap.xml": urlset(site.url + "/b"),
    }
    result = scrapy.crawl("sitemapspider", seed=site.url + "/about")
    assert (result.paths, "/named.xml" in site.paths) == (["/b"], False)
