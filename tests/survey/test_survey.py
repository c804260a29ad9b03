import json

from tests.server import Reply, page, redirect


def survey(scrapy, url, *words):
    # Whatever a test does, no look-up can reach a real registry.
    words = words if any("RDAP_BOOTSTRAP_URL" in word for word in words) else (*words, "--no-owner")
    result = scrapy.run("survey", url, "--json", "-a", "delay=0", "-a", "retries=0", *words)
    return json.loads(result.stdout) | {"exit": result.status}


def sitemap(tag, locs):
    root = "urlset" if tag == "url" else "sitemapindex"
    return f"<{root}>" + "".join(f"<{tag}><loc>{loc}</loc></{tag}>" for loc in locs) + f"</{root}>"


def entity(role, name):
    return {"roles": [role], "vcardArray": ["vcard", [["fn", {}, "text", name]]]}


def test_the_practice_site_is_described_and_no_job_is_left(scrapy, practice):
    result = scrapy.run("survey", practice, "--no-owner", "-a", "delay=0.01")
    assert (result.status, result.stderr) == (0, "")
    assert "pages, counted in the sitemaps" in result.stdout
    assert f"Next: crawler crawl sitemapspider -a seed={practice}/ -o pages.csv" in result.stdout
    assert not list(scrapy.folder.iterdir())


def test_a_large_site_is_estimated_from_a_few_requests_at_its_own_pace(scrapy, serve):
    routes = {f"/{n}.xml": sitemap("url", [f"/{n}/{m}" for m in range(50)]) for n in range(100)}
    robots = "User-agent: mine\nCrawl-delay: 0.1\nSitemap: /index.xml"
    site = serve(routes | {"/robots.txt": robots, "/index.xml": sitemap("sitemap", routes), "/": page()})
    found = survey(scrapy, site.url, "-s", "USER_AGENT=mine/1")
    assert (found["estimated_pages"], found["estimated_seconds"]) == (5000, 500)
    assert (found["robots"]["crawl_delay"], found["sitemaps"]) == (0.1, [f"{site.url}/index.xml"])
    assert "max_pages=1000" in found["suggested_command"]
    assert len(site.log) == 7
    assert min(site.gaps) >= 0.1
    assert {hit.headers["User-Agent"] for hit in site.log} == {"mine/1"}


def test_a_site_that_has_moved_is_surveyed_where_it_is_now(scrapy, serve):
    app = serve({"/": '<div id="root"></div><script src="/app.js"></script>'})
    found = survey(scrapy, serve({"/": redirect(f"{app.url}/")}).url)
    assert (found["sitemaps"], found["estimated_pages"], found["needs_javascript"]) == ([], None, True)
    assert f"linkspider -a seed={app.url}/ -a render=chromium" in found["suggested_command"]


def test_a_forbidden_site_is_asked_for_nothing_more(scrapy, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    found = survey(scrapy, site.url)
    assert (found["robots"]["allowed"], found["suggested_command"], found["exit"]) == (False, None, 0)
    assert site.paths == ["/robots.txt"]


def test_an_unreadable_robots_txt_says_why_and_an_address_has_no_owner(scrapy, serve):
    site, rdap = serve({"/robots.txt": Reply(status=500)}), serve({})
    found = survey(scrapy, site.url, "-s", f"RDAP_BOOTSTRAP_URL={rdap.url}/")
    assert (found["problems"]["robots"], found["exit"]) == ("HTTP 500", 1)
    assert "IP address" in found["problems"]["owner"]
    assert not rdap.log


def world(serve, changes):
    """A proxy that plays a public site and the RDAP servers, and the options that send everything to it."""
    record = {
        "entities": [entity("registrar", "Names Ltd"), entity("registrant", "REDACTED FOR PRIVACY")],
        "events": [{"eventAction": "registration", "eventDate": "1995-08-31T04:00:00Z"}],
        "links": [{"rel": "related", "type": "application/rdap+json", "href": "http://registrar.test/1"}],
    }
    routes = {
        "http://www.example.org/": page(text="Hello"),
        "http://rdap.test/dns.json": json.dumps({"services": [[["org"], ["http://rdap.test/org/"]]]}),
        "http://rdap.test/org/domain/example.org": json.dumps(record),
        "http://registrar.test/1": json.dumps({"entities": [entity("registrant", "Wren Trust")]}),
    }
    proxy = serve(routes | changes)
    return proxy, ["-a", f"proxy={proxy.url}", "-s", "RDAP_BOOTSTRAP_URL=http://rdap.test/dns.json"]


def test_the_owner_comes_from_rdap_which_is_sent_no_secret(scrapy, serve):
    proxy, options = world(serve, {})
    assert survey(scrapy, "http://www.example.org", *options, "-a", "header.X-Key=secret")["owner"] == {
        "domain": "example.org",
        "registrant": "Wren Trust",
        "registrar": "Names Ltd",
        "registered": "1995-08-31",
        "expires": None,
    }
    assert all(("X-Key" in hit.headers) == hit.path.startswith("http://www.") for hit in proxy.log)


def test_a_silent_registry_and_a_private_sitemap_leave_the_rest_standing(scrapy, serve):
    private = serve({})
    changes = {
        "http://rdap.test/org/domain/example.org": Reply(wait=30),
        "http://www.example.org/robots.txt": f"Sitemap: {private.url}/sitemap.xml",
    }
    proxy, options = world(serve, changes)
    found = survey(scrapy, "http://www.example.org", *options, "-s", "RDAP_TIMEOUT=1")
    assert "timed out" in found["problems"]["owner"]
    assert "private address" in found["problems"]["sitemaps"]
    assert not [path for path in proxy.paths if path.startswith(private.url)]
    assert (found["exit"], found["needs_javascript"]) == (0, False)


def test_a_wrong_argument_gets_one_line_before_any_request(scrapy, serve):
    site = serve({})
    result = scrapy.run("survey", site.url, "--no-owner", "-a", "dely=1")
    assert (result.status, len(result.stderr.splitlines()), site.log) == (2, 1, [])


def test_a_very_long_crawl_delay_is_reported_and_not_waited_for(scrapy, serve):
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 900"})
    assert "-s MAX_WAIT=900" in survey(scrapy, site.url)["suggested_command"]
    assert site.paths == ["/robots.txt"]


def test_a_delay_that_a_crawl_would_accept_is_not_waited_for_either(scrapy, serve):
    site = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 100\nSitemap: /map.xml"})
    found = survey(scrapy, site.url)
    assert (found["delay"], found["sitemaps"], site.paths) == (100, [f"{site.url}/map.xml"], ["/robots.txt"])
    for part in ("page", "sitemaps"):
        assert found["problems"][part].startswith("not asked: ") and "100 s" in found["problems"][part]
    assert found["suggested_command"].endswith(f"linkspider -a seed={site.url}/ -o pages.csv")


def test_a_long_retry_after_ends_the_asking(scrapy, serve):
    site = serve({"/": Reply(status=429, headers={"Retry-After": "200"})})
    found = survey(scrapy, site.url)
    assert (found["status"], found["robots"]["allowed"], site.paths) == (429, True, ["/robots.txt", "/"])
    assert found["problems"]["sitemaps"].startswith("not asked: ") and "429" in found["problems"]["sitemaps"]


def test_what_an_unreadable_robots_txt_forbids_is_shown_as_not_asked(scrapy, serve):
    site = serve({"/robots.txt": Reply(status=503), "/": page()})
    found = survey(scrapy, site.url)
    assert (found["status"], found["robots"]["status"], found["exit"]) == (None, 503, 1)
    shown = scrapy.run("survey", site.url, "--no-owner", "-a", "retries=0").stdout
    for label in ("Page", "Sitemaps"):
        assert f"{label:12}not asked: robots.txt could not be read: HTTP 503" in shown


def test_only_entries_that_a_crawl_would_fetch_are_counted(scrapy, serve):
    unwanted = ["/private/1", "/photo.jpg", serve({}).url + "/a"]
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /private", "/": page()})
    for wanted, pages, spider in (([], None, "linkspider"), (["/a"], 1, "sitemapspider")):
        site.routes["/sitemap.xml"] = sitemap("url", unwanted + wanted)
        found = survey(scrapy, site.url)
        assert (found["estimated_pages"], found["suggested_command"].split()[2]) == (pages, spider)
