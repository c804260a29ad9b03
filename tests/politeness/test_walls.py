"""A site that starts to answer everything alike must not pass for crawled."""

import itertools
import signal
import time

import pytest

from tests.server import Reply, page, redirect

WORDS = ["wren", "heron", "swift", "plover", "rook", "tern", "snipe", "crake"]
NAMES = [" ".join(words) for words in itertools.permutations(WORDS, 2)][:40]
PAGES = {f"/p{n}": page(title=name, text=f"All about {name}") for n, name in enumerate(NAMES)}
SITE = {"/": page(*PAGES, title="Home")} | PAGES
LOGIN = (
    "<title>Sign in</title><form method=post action=/in><input name=user><input type=password name=pw></form>"
)
BOX = "<form method=post action=/in><input name=user><input type=password name=pw></form>"
#: An honest site with a login box on every page.
BOXED = {"/": SITE["/"] + BOX} | {
    path: page(title=name, text=f"Seen at {name.replace(' ', '')}") + BOX
    for path, name in zip(PAGES, NAMES, strict=True)
}


def name_of(hit):
    return dict(zip(PAGES, NAMES, strict=True)).get(hit.path, "Home")


WALLS = {
    "403": lambda hit: Reply("No", 403),
    "captcha": lambda hit: page(
        "/privacy", title="One moment", text=f"Are you human? Ref {id(hit):x} {hit.path}"
    ),
    "notice": lambda hit: page(title="Sorry", text="Nous revenons vite"),
    "echo": lambda hit: page(title="Sorry", text=f"You cannot view {hit.path} today"),
    "json": lambda hit: Reply('{"error": "limit"}', headers={"Content-Type": "application/json"}),
    "refresh": lambda hit: f"<meta http-equiv=refresh content='0; url=/login?next={hit.path}'>Please log in",
    "own place": lambda hit: "Captcha" if "verify" in hit.path else redirect(f"/verify{hit.path}"),
    "form": lambda hit: LOGIN,
    "form, own title": lambda hit: page(title=name_of(hit), text=f"Members may read {name_of(hit)}") + BOX,
    "teaser": lambda hit: page(title=name_of(hit), text=f"{name_of(hit)[::-1]} Read on:") + BOX,
    "redirect": lambda hit: LOGIN if hit.path == "/login" else redirect("/login"),
    "next": lambda hit: LOGIN if hit.path.startswith("/login") else redirect(f"/login?next={hit.path}"),
}


def walled_site(serve, wall, after=10, routes=SITE):
    def route(hit):
        is_up = site.is_open or len(site.pages) <= after or hit.path == "/robots.txt"
        return routes.get(hit.path) if is_up else WALLS[wall](hit)

    site = serve(route)
    site.is_open = False
    return site


@pytest.mark.parametrize(("wall", "width"), [*((wall, 1) for wall in WALLS), ("captcha", 8), ("next", 8)])
def test_a_wall_gives_no_rows_and_the_same_command_completes_the_job(scrapy, serve, wall, width):
    site = walled_site(serve, wall)
    arguments = {"seed": site.url, "settings": {"CONCURRENT_REQUESTS_PER_DOMAIN": width}}
    result = scrapy.crawl("linkspider", **arguments)
    assert result.status == 1
    assert "even for pages that were good" in result.stderr
    assert len(result.rows) == 10
    assert {row["title"] for row in result.rows} <= {"Home", *NAMES}
    assert len(site.pages) <= 23 + 3 * (width - 1)
    site.is_open = True
    result = scrapy.crawl("linkspider", **arguments)
    assert (result.status, result.paths) == (0, sorted(SITE))
    assert sorted(row["title"] for row in result.rows) == sorted(["Home", *NAMES])


@pytest.mark.parametrize("keep_pages", [1, 0])
def test_a_login_box_on_every_page_is_no_wall(scrapy, serve, keep_pages):
    site = serve(BOXED)
    result = scrapy.crawl("linkspider", seed=site.url, keep_pages=keep_pages)
    assert (result.status, result.paths) == (0, sorted(SITE))
    assert len(site.pages) <= len(SITE) + 1


def test_pages_with_a_login_box_keep_their_rows_when_a_crawl_is_interrupted(scrapy, serve):
    site = serve(BOXED | {"/p20": Reply(status=429, headers={"Retry-After": "3600"})})
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, len(result.rows)) == (1, 20)


@pytest.mark.parametrize("wall", ["403", "form", "form, own title"])
def test_a_wall_on_a_site_with_a_login_box_costs_no_page(scrapy, serve, wall):
    site = walled_site(serve, wall, routes=BOXED)
    result = scrapy.crawl("linkspider", seed=site.url)
    assert result.status == 1
    assert len(result.rows) in (9, 10)  # The last good page may be in doubt too.
    site.is_open = True
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, result.paths) == (0, sorted(SITE))
    assert sum("Seen at" in row["text"] for row in result.rows) == len(PAGES)


@pytest.mark.parametrize("keep_pages", [1, 0])
def test_a_login_wall_that_still_stands_is_met_again(scrapy, serve, keep_pages):
    site = walled_site(serve, "teaser" if keep_pages else "form")
    for _ in range(2):
        result = scrapy.crawl("linkspider", seed=site.url, keep_pages=keep_pages)
        assert (result.status, len(result.rows)) == (1, 10)


def test_a_login_wall_from_the_start_of_a_recrawl_is_met_and_a_new_login_box_is_none(scrapy, serve):
    def crawl():
        return scrapy.crawl("idspider", template=site.url + "/p{id}", start=0, out=None).status

    site = serve({path: html.replace(BOX, "") for path, html in BOXED.items()})
    crawl()
    site.routes = WALLS["teaser"]
    assert crawl() == 1
    site.routes = BOXED
    assert crawl() == 0


def test_pages_for_members_among_open_ones_are_no_wall(scrapy, serve):
    site = serve(SITE | {f"/p{n}": WALLS["teaser"] for n in range(5, 35)})
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, result.paths) == (0, sorted(SITE))
    assert len(site.pages) == len(SITE) + 2


@pytest.mark.parametrize("wall", ["403", "captcha", "redirect"])
def test_a_wall_is_noticed_in_a_chain_where_no_other_page_waits(scrapy, serve, wall):
    chain = {f"/p{n}": page(f"/p{n + 1}", title=name) for n, name in enumerate(NAMES)}
    site = walled_site(serve, wall, after=3, routes=chain)
    result = scrapy.crawl("linkspider", seed=site.url + "/p0", deny="privacy")
    assert (result.status, result.paths) == (1, ["/p0", "/p1", "/p2"])


def test_a_wall_for_the_last_few_pages_is_noticed(scrapy, serve):
    result = scrapy.crawl("linkspider", seed=walled_site(serve, "notice", after=37).url)
    assert (result.status, len(result.rows)) == (1, 37)


@pytest.mark.parametrize("retries", [0, 2])
def test_an_outage_for_the_last_few_pages_leaves_them_for_the_next_run(scrapy, serve, retries):
    def route(hit):
        is_up = site.is_open or len(site.pages) <= 35 or hit.path == "/robots.txt"
        return SITE.get(hit.path) if is_up else Reply("Bad gateway", 502)

    site = serve(route)
    site.is_open = False
    result = scrapy.crawl("linkspider", seed=site.url, retries=retries)
    assert (result.status, len(result.rows)) == (1, 35)
    assert "fails even pages that were good (502)" in result.stderr
    site.is_open = True
    result = scrapy.crawl("linkspider", seed=site.url, retries=retries)
    assert (result.status, result.paths) == (0, sorted(SITE))


def test_last_pages_that_are_broken_are_no_outage(scrapy, serve):
    site = serve(SITE | {f"/p{n}": Reply("Oops", 500) for n in range(36, 40)})
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, result.paths) == (0, sorted(SITE))


def test_pages_that_met_a_short_challenge_are_asked_for_again(scrapy, serve):
    site = serve(lambda hit: WALLS["captcha"](hit) if 5 < len(site.pages) < 10 else SITE.get(hit.path))
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, result.paths) == (0, sorted(SITE))
    assert sorted(row["title"] for row in result.rows) == sorted(["Home", *NAMES])


#: A request with a lambda for its callback cannot be stored, so it waits in memory.
UNSTORABLE = """
import scrapy
class Own(scrapy.Spider):
    name = "own"
    start_urls = [%r]
    def parse(self, response):
        yield {"url": response.url, "title": response.css("title::text").get()}
        yield from response.follow_all(css="a", callback=lambda response: self.parse(response))
"""


def test_requests_that_wait_in_memory_are_sent_again_after_a_challenge(scrapy, serve):
    site = serve(lambda hit: WALLS["captcha"](hit) if 5 < len(site.pages) < 10 else SITE.get(hit.path))
    result = scrapy.crawl(scrapy.write("own.py", UNSTORABLE % f"{site.url}/"))
    assert (result.status, sorted(row["title"] for row in result.rows)) == (0, sorted(["Home", *NAMES]))


@pytest.mark.parametrize("check", [1, 0])
def test_honest_pages_that_were_in_doubt_at_a_kill_get_their_rows(scrapy, serve, check):
    """Each of the pages that look alike leads to the next, whose request the kill loses."""
    chain = {"/": page("/1", title="Home")} | {f"/{n}": page(f"/{n + 1}", title="Page") for n in range(1, 6)}
    site = serve(chain | {"/6": Reply(page(title="End"), wait=60)})
    words = scrapy.crawl_words(scrapy.write("own.py", UNSTORABLE % f"{site.url}/"))
    process = scrapy.start(*words)
    site.wait_for_hits(8)
    while not scrapy.query("SELECT 1 FROM urls WHERE url LIKE '%/6'"):
        time.sleep(0.05)
    process.kill()
    process.wait()
    assert scrapy.query("SELECT value FROM job WHERE name = 'suspect answers'") != [("[]",)]
    site.routes["/6"] = page(title="End")
    result = scrapy.wait(scrapy.start(*words, "-s", f"WALL_CHECK={check}"), "out.jsonl")
    assert (result.status, result.paths) == (0, sorted([*chain, "/6"]))


def test_a_login_on_another_host_leaves_no_row(scrapy, serve):
    sso = serve(lambda hit: LOGIN)
    site = serve(
        lambda hit: SITE.get(hit.path) if len(site.pages) <= 5 else redirect(f"{sso.url}/login?{hit.path}")
    )
    result = scrapy.crawl("idspider", template=site.url + "/p{id}", stop=30)
    assert (result.status, len(result.rows)) == (1, 5)


def test_a_challenge_from_the_first_page_on_is_no_success(scrapy, serve):
    result = scrapy.crawl("linkspider", seed=walled_site(serve, "captcha", after=0).url)
    assert (result.status, result.rows) == (1, [])


def test_an_honest_run_of_refusals_has_its_rows(scrapy, serve):
    site = serve(SITE | {f"/p{n}": Reply(status=403) for n in range(5, 35)})
    result = scrapy.crawl("linkspider", seed=site.url)
    assert (result.status, result.paths) == (0, sorted(SITE))
    assert len(site.pages) == len(SITE) + 2


def test_pages_that_differ_in_a_number_alone_cost_no_extra_request(scrapy, serve):
    numbered = {path: page(title=f"Page {n}", text=f"Item {n}") for n, path in enumerate(PAGES)}
    site = serve(SITE | numbered)
    scrapy.crawl("linkspider", seed=site.url)
    assert sorted(site.pages) == sorted(SITE)


def test_a_kill_before_the_wall_is_known_leaves_no_row_of_it(scrapy, serve):
    site = walled_site(serve, "403", after=3)
    words = scrapy.crawl_words("linkspider", seed=site.url, delay=0.3)
    process = scrapy.start(*words)
    site.wait_for_hits(7)
    process.send_signal(signal.SIGKILL)
    process.wait()
    site.is_open = True
    assert [row["status"] for row in scrapy.crawl("linkspider", seed=site.url).rows] == [200] * len(SITE)


@pytest.mark.parametrize(
    "logged_out", [WALLS["redirect"], lambda hit: page(title=hit.path, text="Members only")]
)
def test_a_session_that_expires_is_renewed(scrapy, serve, logged_out):
    left = {}

    def route(hit):
        session = hit.headers.get("Cookie", "")
        if hit.path == "/in":
            left[f"s={len(left)}"] = 15
            return redirect("/", **{"Set-Cookie": f"s={len(left) - 1}"})
        if hit.path == "/login" or not left.get(session):
            return LOGIN if hit.path == "/login" else logged_out(hit)
        left[session] -= 1
        return SITE.get(hit.path, "") + "<a href=/bye>Log out</a>"

    site = serve(route)
    result = scrapy.crawl("linkspider", seed=site.url, login=site.url + "/login", **{"form.pw": "sesame"})
    assert (result.status, result.paths) == (0, sorted(SITE))
    assert len(left) > 2
    assert all("Log out" in row["text"] for row in result.rows)


def test_cookies_that_only_lead_to_the_login_form_are_no_success(scrapy, serve):
    result = scrapy.crawl("linkspider", seed=serve(WALLS["redirect"]).url, **{"header.Cookie": "s=old"})
    assert (result.status, result.rows) == (1, [])


@pytest.mark.parametrize("after", [0, 1])
def test_a_maintenance_notice_does_not_replace_a_mirrors_pages(scrapy, serve, after):
    site = serve(SITE)
    scrapy.crawl("mirror", seed=site.url, keep_pages=0, out=None)
    saved = {path: path.read_bytes() for path in scrapy.folder.glob("mirror/*/*.html")}
    notice, first = page(title="Pardon", text="Pardon our dust"), len(site.pages)
    site.routes = lambda hit: SITE.get(hit.path) if len(site.pages) - first <= after else notice
    assert scrapy.crawl("mirror", seed=site.url, keep_pages=0, out=None).status == 1
    assert {path: path.read_bytes() for path in scrapy.folder.glob("mirror/*/*.html")} == saved
    site.routes = {"/": SITE["/"]}  # Pages that now fail keep their files, so nothing hides a saved notice.
    scrapy.crawl("mirror", seed=site.url, keep_pages=0, out=None, max_pages=10)
    assert {path: path.read_bytes() for path in scrapy.folder.glob("mirror/*/*.html")} == saved


def test_a_plain_spider_whose_requests_wait_in_memory_is_protected_too(scrapy, serve):
    site = walled_site(serve, "403")
    source = f"""import scrapy
class Own(scrapy.Spider):
    name, start_urls = "own", ["{site.url}/"]
    def parse(self, response):
        yield {{"url": response.url}}
        yield from response.follow_all(css="a", headers={{"Authorization": "x"}})
"""
    assert scrapy.crawl(scrapy.write("own.py", source)).status == 1
    site.is_open = True
    assert scrapy.crawl("own.py").paths == sorted(SITE)


def test_pages_that_have_been_closed_since_the_last_run_are_no_wall(scrapy, serve):
    site = serve(PAGES.copy())
    scrapy.crawl("idspider", template=site.url + "/p{id}", start=0, out=None)
    site.routes |= {f"/p{n}": Reply(status=403) for n in range(8)}
    assert scrapy.crawl("idspider", template=site.url + "/p{id}", start=0, out=None).status == 0
