"""What a page's scripts may not do."""

from tests.rendering.pages import javascript, links, scripted, text
from tests.server import Reply, redirect


def test_robots_txt_and_scope_hold_inside_the_browser(scrapy, serve, render):
    other = serve({})
    site = serve(
        {
            "/robots.txt": text("User-agent: *\nDisallow: /secret"),
            "/": scripted(
                "get('/secret/data'); get('/hop');" + links("/in", "/out"),
                '<script src="/secret/a.js"></script>',
            ),
            "/hop": redirect("/secret/hop"),
            "/in": scripted("location = '/secret/page'"),
            "/out": scripted(f"location = '{other.url}/'"),
        }
    )
    result = scrapy.crawl("linkspider", seed=site.url, render=render)
    assert result.row("/")["text"].count("refused") == 2
    assert [path for path in site.paths if "secret" in path] == other.pages == []
    assert scrapy.skipped() == {site.url + "/secret/page": "robots", other.url + "/": "scope"}
    assert "robots.txt forbids scripts or data" in result.stdout + result.stderr


def test_a_public_page_cannot_reach_a_private_address(scrapy, serve, render):
    private = serve({})
    url = private.url
    tags = (
        f'<script src="{url}/script"></script><iframe src="{url}/frame"></iframe><img src="{url}/image">'
        f'<link rel=prefetch href="{url}/prefetch"><video src="{url}/video" autoplay></video>'
        f'<object data="{url}/object"></object><a id=popup target=_blank href="{url}/popup"></a>'
    )
    code = (
        f"get('{url}/data'); get('/hop'); get('/allowed'); {links('/leave')} popup.click();"
        f"try {{ new WebSocket('{url.replace('http', 'ws')}/socket') }} catch (error) {{}}"
        f"try {{ navigator.sendBeacon('{url}/beacon') }} catch (error) {{}}"
        f"try {{ new Worker(URL.createObjectURL(new Blob(['fetch(\"{url}/worker\")']))) }} catch (error) {{}}"
    )
    proxy = serve(
        {
            "http://site.test/": scripted(code, tags),
            "http://site.test/hop": redirect(url + "/hop"),
            "http://site.test/allowed": text("through the proxy"),
            "http://site.test/leave": scripted(f"location = '{url}/page'"),
        }
    )
    with_login = proxy.url.replace("//", "//ada:secret@")
    result = scrapy.crawl(
        "linkspider", seed="http://site.test/", proxy=with_login, scope="web", render=render
    )
    assert "through the proxy" in result.row("/")["text"]
    assert private.paths == []
    assert all(
        hit.path.startswith("http://site.test/") and hit.headers["Proxy-Authorization"] for hit in proxy.log
    )
    assert scrapy.skipped()[url + "/page"] == "private address"


def test_the_session_serves_scripts_on_the_seeds_site_only(scrapy, serve, render):
    other = serve({"/lib.js": javascript("")})
    code = f"get('/api'); get('/logout'); show(document.cookie); {links(other.url + '/page')}"
    site = serve(
        {
            "/": Reply(
                scripted(code, f'<script src="{other.url}/lib.js"></script>'),
                headers={"Set-Cookie": "csrf=7"},
            ),
            "/api": text("members only"),
        }
    )
    other.routes["/page"] = scripted(f"get('{site.url}/account')")
    scrapy.write("cookies.txt", "127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tcookie-secret\n")
    secrets = {"cookies": "cookies.txt", "auth": "ada:password-secret", "header.X-Key": "header-secret"}
    result = scrapy.crawl("linkspider", "-L", "DEBUG", seed=site.url, scope="web", render=render, **secrets)
    assert {"members only", "csrf=7"} <= set(result.row("/")["text"].split("\n"))
    (api,) = (hit.headers for hit in site.log if hit.path == "/api")
    assert "cookie-secret" in api["Cookie"] and api["Authorization"] and api["X-Key"] == "header-secret"
    assert site.pages == ["/", "/api"]
    assert other.pages == ["/lib.js", "/page"]
    assert not any(hit.headers[name] for hit in other.log for name in ("Cookie", "Authorization", "X-Key"))
    assert "-secret" not in result.stderr


def test_scripts_keep_the_sites_pace_without_using_up_the_pages_time(scrapy, serve, render):
    site = serve(
        lambda hit: scripted("get('/1'); get('/2'); get('/3'); get('/4')") if hit.path == "/" else text("x")
    )
    result = scrapy.crawl("linkspider", seed=site.url, delay=0.6, render=render, settings={"RENDER_WAIT": 2})
    assert result.row("/")["text"].split() == ["x"] * 4
    assert min(site.gaps) >= 0.6
