import base64
from urllib.parse import parse_qs

import pytest

from tests.server import Reply, page, redirect

SECRET = "s3cret-value"
BASIC = "Basic " + base64.b64encode(f"ada:{SECRET}".encode()).decode()
FORM = """<form action=/search><input name=q></form><form method=post action=/session>
    <input type=hidden name=csrf value=t0ken><input name=user><input type=password name=password></form>"""


def members_site(serve, admits, other):
    def route(hit):
        if hit.path == "/login":
            return Reply(FORM, headers={"Set-Cookie": "visitor=1"})
        if hit.path == "/session":
            right = parse_qs(hit.body.decode()) == {"csrf": ["t0ken"], "user": ["ada"], "password": [SECRET]}
            welcome = redirect("/", **{"Set-Cookie": f"session={SECRET}"})
            return welcome if right and hit.headers["Cookie"] == "visitor=1" else FORM
        if not admits(hit):
            return Reply(status=401)
        if hit.path in ("/away", "/robots.txt"):
            return redirect(other.url + "/landing")
        return page("/a", "/logout", "/away", other.url) + "<a href='/?do=7'>Sign out</a>"

    return serve(route)


def has_session(hit):
    return f"session={SECRET}" in hit.headers.get("Cookie", "")


def has_basic(hit):
    return hit.headers["Authorization"] == BASIC


@pytest.mark.parametrize(
    ("admits", "arguments"),
    [
        (lambda hit: hit.headers["X-Key"] == SECRET, {"header.X-Key": "env:KEY"}),
        (has_session, {"header.Cookie": f"session={SECRET}"}),
        (has_session, {"cookies": "cookies.txt"}),
        (has_session, {"login": "{url}/login", "form.user": "ada", "form.password": SECRET}),
        (has_basic, {"auth": f"ada:{SECRET}"}),
        (has_basic, {"seed": f"http://ada:{SECRET}@{{host}}/"}),
        (has_basic, {"settings": {"HTTPAUTH_USER": "ada", "HTTPAUTH_PASS": SECRET}}),
    ],
)
def test_a_secret_opens_the_seeds_site_and_goes_nowhere_else(scrapy, serve, admits, arguments):
    other = serve(lambda hit: page())
    site = members_site(serve, admits, other)
    scrapy.env["KEY"] = SECRET
    scrapy.write(
        "cookies.txt",
        f"# HTTP cookie file.\r\n#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\t{SECRET}\r\n",
    )
    places = {"url": site.url, "host": site.url.removeprefix("http://")}
    filled = {
        name: value.format(**places) if isinstance(value, str) else value for name, value in arguments.items()
    }
    result = scrapy.crawl("linkspider", "-L", "DEBUG", scope="web", **{"seed": site.url} | filled)
    assert result.paths == ["/", "/", "/a", "/landing"]
    assert {row["status"] for row in result.rows} == {200}
    assert not {"/logout", "/?do=7"} & set(site.paths)
    written = b"".join(path.read_bytes() for path in [*scrapy.job.iterdir(), scrapy.folder / "out.jsonl"])
    for trace in (result.stderr, written.decode("latin-1"), "".join(str(hit.headers) for hit in other.log)):
        assert SECRET not in trace
        assert BASIC not in trace


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"form.user": "ada", "form.password": "wrong"}, "showed the form again"),
        ({"form.name": "ada"}, "user, password"),
    ],
)
def test_a_failed_login_stops_the_crawl(scrapy, serve, fields, message):
    site = members_site(serve, has_session, serve({}))
    result = scrapy.crawl("linkspider", seed=site.url, login=site.url + "/login", **fields)
    assert (result.status, result.rows) == (1, [])
    assert message in result.stderr
    assert "/" not in site.paths


def test_a_continued_job_logs_in_again(scrapy, serve):
    site = members_site(serve, has_session, serve({}))
    arguments = {"seed": site.url, "login": site.url + "/login", "form.user": "ada", "form.password": SECRET}
    scrapy.crawl("linkspider", max_pages=1, **arguments)
    result = scrapy.crawl("linkspider", **arguments)
    assert [row["status"] for row in result.rows] == [200, 200]
    assert site.paths.count("/session") == 2


def test_a_form_that_posts_to_another_site_is_not_sent(scrapy, serve):
    other = serve({})
    site = serve({"/": FORM.replace("/session", other.url)})
    result = scrapy.crawl("linkspider", seed=site.url, login=site.url, **{"form.password": SECRET})
    assert (result.status, other.log) == (1, [])


@pytest.mark.parametrize("how", ["proxy", "http_proxy", "all_proxy"])
def test_a_proxy_gets_its_credentials_for_robots_txt_too(scrapy, serve, how):
    proxy = serve(lambda hit: page())
    url = proxy.url.replace("//", f"//ada:{SECRET}@")
    scrapy.env[how] = url
    result = scrapy.crawl(
        "linkspider", "-L", "DEBUG", seed="http://site.test/", proxy=url if how == "proxy" else None
    )
    assert proxy.paths == ["http://site.test/robots.txt", "http://site.test/"]
    assert {hit.headers["Proxy-Authorization"] for hit in proxy.log} == {BASIC}
    assert SECRET not in result.stderr


def test_https_is_tunnelled_with_the_proxys_credentials(scrapy, serve):
    proxy = serve(lambda hit: Reply(status=407))
    result = scrapy.crawl(
        "linkspider", seed="site.test", proxy=proxy.url.replace("//", f"//ada:{SECRET}@"), retries=0
    )
    assert [(hit.method, hit.path, hit.headers["Proxy-Authorization"]) for hit in proxy.log] == [
        ("CONNECT", "site.test:443", BASIC)
    ]
    assert "407" in result.stderr


def test_a_password_in_a_template_without_a_scheme_is_not_kept(scrapy, serve):
    proxy = serve(lambda hit: Reply(status=502))
    result = scrapy.crawl(
        "idspider", template=f"ada:{SECRET}@site.test/{{id}}", stop=1, proxy=proxy.url, retries=0
    )
    assert SECRET not in result.stderr + (scrapy.job / "job.sqlite").read_text("latin-1")


def test_a_site_behind_a_tunnel_is_crawled_and_never_sees_the_proxys_credentials(scrapy, serve, tls):
    proxy = serve({"/": page("/a"), "/a": page()}, tunnel=tls)
    scrapy.env["https_proxy"] = proxy.url.replace("//", f"//ada:{SECRET}@")
    result = scrapy.crawl("linkspider", seed="site.test", settings={"DOWNLOAD_VERIFY_CERTIFICATES": 0})
    assert [row["url"] for row in result.rows] == ["https://site.test/", "https://site.test/a"]
    assert "/robots.txt" in proxy.paths
    seen = {(hit.method, hit.headers["Proxy-Authorization"]) for hit in proxy.log}
    assert seen == {("CONNECT", BASIC), ("GET", None)}


@pytest.mark.parametrize(
    ("refusal", "seed", "message"),
    [
        ("<p>That name or password is wrong.", page(), "password is wrong"),
        (Reply("<p>Non.", headers={"Set-Cookie": "tries=1"}), redirect("/login"), "still asks for a login"),
        ("<p>Falsch.", page(), "set no cookie"),
    ],
)
def test_a_refusal_without_a_form_is_no_login(scrapy, serve, refusal, seed, message):
    site = serve({"/login": FORM, "/session": refusal, "/": seed})
    result = scrapy.crawl("linkspider", seed=site.url, login=site.url + "/login", **{"form.password": "x"})
    assert (result.status, result.rows) == (1, [])
    assert message in result.stderr
