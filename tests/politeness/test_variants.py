"""All of a site's content, and little else."""

import random

import pytest

from tests import endless
from tests.endless import NOINDEX, html, link, prose, query
from tests.server import Reply

CANONICAL = '<link rel="canonical" href="{}">'


def crawl(scrapy, site, path="/", **arguments):
    result = scrapy.crawl("linkspider", seed=site.url + path, **arguments)
    assert result.status == 0, result.stderr
    return result


def count(result, prefix):
    return sum(path.startswith(prefix) for path in result.paths)


@pytest.mark.parametrize(("options", "most"), [({}, 250), ({"inline": True}, 300), ({"paged": False}, 300)])
def test_a_shop_gives_every_item_and_few_of_its_filters(scrapy, serve, options, most):
    site = serve(endless.shop(**options))
    assert count(crawl(scrapy, site, max_pages=700), "/item/") == 100
    assert len(site.pages) <= most


@pytest.mark.parametrize(
    ("address", "days", "most"),
    [
        ("/cal?month={year}-{month:02d}", False, 150),
        ("/cal?n={offset}", False, 150),
        ("/cal/{year}/{month}", True, 400),
    ],
)
def test_an_endless_calendar_gives_every_event_and_ends(scrapy, serve, address, days, most):
    site = serve(endless.endless_calendar(address, days=days))
    result = crawl(scrapy, site, max_pages=700)
    assert count(result, "/event/") == 9
    assert len(site.pages) <= most
    assert "a chain of 40 pages brought nothing new" in result.stderr


def test_numbered_pages_end_in_both_directions_once_their_events_have(scrapy, serve):
    def route(hit):
        n = int(query(hit).get("m", 0))
        event = link(f"/event/{n}") * (n in range(0, 36, 4))
        is_event = hit.path.startswith("/event/")
        return (
            html(prose(hit.path))
            if is_event
            else html(f"Month {n}", event, link(f"/?m={n + 1}"), link(f"/?m={n - 1}"))
        )

    site = serve(route)
    assert count(crawl(scrapy, site), "/event/") == 9
    assert len(site.pages) < 150


@pytest.mark.parametrize(("shown", "inline"), [(1, False), (120, False), (3, True)])
def test_a_listing_whose_later_pages_disown_themselves_is_read_whole(scrapy, serve, shown, inline):
    site = serve(endless.listing(120, head=NOINDEX + CANONICAL.format("/list"), shown=shown, inline=inline))
    result = crawl(scrapy, site, "/list")
    assert (count(result, "/list"), count(result, "/item/")) == (120, 0 if inline else 600)
    assert result.row("/list?page=120")["depth"] == -(-119 // shown)


@pytest.mark.parametrize("head", ["", NOINDEX, CANONICAL.format("/")])
def test_what_every_page_declares_counts_against_none(scrapy, serve, head):
    result = crawl(scrapy, serve(endless.wiki(60, head=head)))
    assert count(result, "/wiki/") == 60
    assert sum("print" in path for path in result.paths) < 15
    histories = sum("history" in path for path in result.paths)
    assert histories == (60 if head == NOINDEX else 5)


def test_noindex_pages_below_a_page_are_judged_by_their_text(scrapy, serve):
    """The first ten items have no reviews yet."""
    routes = {"/": html("Shop", *(link(f"/item/{n}") for n in range(40)))}
    for n in range(40):
        item = f"/item/{n}"
        routes[item] = html(f"Item {n}", prose(n), link(f"{item}/reviews"), link(f"{item}/print"))
        routes[f"{item}/print"] = html(f"Item {n}", prose(n), head=NOINDEX)
        routes[f"{item}/reviews"] = html(f"Item {n}", prose(item) if n > 9 else "None yet", head=NOINDEX)
    paths = crawl(scrapy, serve(routes)).paths
    assert sum(path.endswith("/reviews") for path in paths) == 40
    assert sum(path.endswith("/print") for path in paths) < 10


@pytest.mark.parametrize(
    "content",
    [
        lambda n: "".join(f"<li>{digit}" for digit in random.Random(n).choices(range(10), k=12)),
        lambda n: n,
        lambda n: f"Photo <img src='/{n * 7919}.jpg'>",
    ],
    ids=["digits", "its own number", "a picture"],
)
def test_a_chain_of_pages_without_words_of_their_own_is_read_whole(scrapy, serve, content):
    site = serve({f"/?n={n}": html("Log", content(n), link(f"/?n={min(n + 1, 149)}")) for n in range(150)})
    assert len(crawl(scrapy, site, "/?n=0").rows) == 150


def test_records_after_a_long_run_of_placeholders_are_found(scrapy, serve):
    routes = {
        f"/r?id={n}": html("Withdrawn" if n < 200 else f"Record {n}")
        for n in range(2100)
        if not 300 < n < 2000
    }
    site = serve(routes | {"/": html("Records", *map(link, routes))})
    assert len(crawl(scrapy, site).rows) == len(routes) + 1


def test_the_summary_names_each_pattern_and_the_way_to_fetch_it(scrapy, serve):
    site = serve(endless.wiki(30))
    summary = crawl(scrapy, site).stderr
    assert "25 variant" in summary
    assert "/w?do=history&title=*: 3 of 3 samples were noindex views of an indexable page" in summary
    assert "-a variants=all" in summary
    why = scrapy.run("report", "--why", "/w?title=Bird_7&do=history").stdout
    assert "do=history&title=*: 3 of 3 samples" in why
    assert "-a variants=all" in why
    assert len(crawl(scrapy, site, variants="all").rows) == len(site.pages) == 91


def test_a_small_budget_goes_to_content_and_what_was_learnt_survives_a_resume(scrapy, serve):
    site = serve(endless.shop())
    assert count(crawl(scrapy, site, max_pages=21), "/item/") == 20
    for budget in (150, 190, 700):
        result = crawl(scrapy, site, max_pages=budget)
    assert count(result, "/item/") == 100
    assert len(site.pages) == len(set(site.pages)) <= 250


def test_a_depth_that_the_user_sets_is_exact(scrapy, serve):
    site = serve(lambda hit: html("Nothing", link(f"/?n={int(query(hit).get('n', 0)) + 1}")))
    assert len(crawl(scrapy, site, max_depth=70).rows) == 71


def test_a_plain_spider_gets_every_page_that_it_asks_for(scrapy, serve):
    site = serve(lambda hit: html("Nothing"))
    source = f"""import scrapy
class Own(scrapy.Spider):
    name, start_urls = "own", ["{site.url}/"]
    def parse(self, response, n=0):
        yield {{"url": response.url}}
        if n < 90:
            yield response.follow(f"/?n={{n}}&sort=up", cb_kwargs={{"n": n + 1}})
"""
    assert len(scrapy.crawl(scrapy.write("own.py", source)).rows) == 91


def test_learning_differently_makes_no_page_new_or_gone(scrapy, serve):
    site = serve(endless.wiki(30))
    for variants in ("skip", "all", "skip"):
        summary = crawl(scrapy, site, variants=variants, fresh=1).stderr
        assert "Changes" not in summary or "0 new, 0 changed, 0 gone" in summary
    assert "Changes" in summary


@pytest.mark.parametrize("arguments", [{}, {"check_links": 1}])
def test_urls_that_only_look_like_files_are_read(scrapy, serve, arguments):
    pages = [f"/repo/tree/{name}" for name in ("notes.txt", "a.png", "art/b.jpg")]
    files = [f"/repo/raw/{n}.png" for n in range(20)]
    routes = {path: html(path, prose(path)) for path in pages}
    routes |= dict.fromkeys(files, Reply(b"x", headers={"Content-Type": "image/png"}))
    hidden = '<a rel="nofollow" href="/repo/tree/c.png"></a>'
    site = serve(routes | {"/": html("Repository", *map(link, routes), hidden)})
    assert crawl(scrapy, site, **arguments).paths == sorted(["/", *pages])
    assert sum(path in files for path in site.pages) == (20 if arguments else 1)
    assert "/repo/tree/c.png" not in site.pages


def test_a_word_that_chooses_another_view_is_tried_whatever_its_neighbours_showed(scrapy, serve):
    form = html("Share this", "<input type=password>")
    routes = {f"/app?do=share&n={n}": form for n in range(100)}
    routes |= {f"/app?do=show&n={n}": html("Record", prose(n)) for n in range(3)}
    routes |= {f"/app?do=share&n={n}": form for n in range(100, 300)}
    result = crawl(scrapy, serve(routes | {"/": html("App", *map(link, routes))}))
    assert count(result, "/app?do=show") == 3
    assert count(result, "/app?do=share") < 60


def test_a_site_that_answers_every_file_name_with_its_home_page_is_asked_once(scrapy, serve):
    site = serve(lambda hit: html("Home", *(link(f"/art/{n}.png") for n in range(20))))
    crawl(scrapy, site)
    assert site.pages == ["/", "/art/0.png"]


def test_a_wall_teaches_nothing(scrapy, serve):
    routes = {f"/r?key=k{n}": html("Record", prose(n)) for n in range(60)}
    routes["/"] = html("Records", *map(link, routes))
    site = serve(lambda hit: html("Down for maintenance") if len(site.pages) > 3 else routes.get(hit.path))
    assert scrapy.crawl("linkspider", seed=site.url).status == 1
    assert scrapy.query("SELECT max(barren) FROM patterns") == [(0,)]
    site.routes = routes
    assert crawl(scrapy, site).paths == sorted(routes)


def test_one_fruitful_sample_brings_its_kind_back(scrapy, serve):
    routes = {f"/r?key=k{n}": html("Withdrawn") if n < 95 else html("Record", prose(n)) for n in range(100)}
    site = serve(routes | {"/": html("Records", *map(link, routes))})
    assert sum(row["title"] == "Record" for row in crawl(scrapy, site).rows) == 5


@pytest.mark.parametrize("address", ["/r?id={}", "/r?do=show&key=k{}", "/r/{}"])
def test_a_few_records_among_hundreds_of_placeholders_are_found(scrapy, serve, address):
    routes = {
        address.format(n): html("Record", prose(n)) if n in (123, 402, 451) else html("Withdrawn")
        for n in range(500)
    }
    site = serve(routes | {"/": html("Records", *map(link, routes))})
    assert sum(row["title"] == "Record" for row in crawl(scrapy, site).rows) == 3


@pytest.mark.parametrize(
    ("tab", "reviewed"), [("tab=reviews", range(60)), ("tab=history", range(60)), ("do=reviews", (31, 47))]
)
def test_a_noindex_view_in_the_query_is_judged_by_its_text(scrapy, serve, tab, reviewed):
    routes = {"/": html("Shop", *(link(f"/shop?item={n}") for n in range(60)))}
    for n in range(60):
        item, review = f"/shop?item={n}", f"Good: {prose(-n - 1)[:60]}" if n in reviewed else "None yet"
        routes[item] = html(f"Item {n}", prose(n), link(f"{item}&{tab}"), link(f"{item}&as=print"))
        routes[f"{item}&as=print"] = html(f"Item {n}", prose(n), head=NOINDEX)
        routes[f"{item}&{tab}"] = html(f"Item {n}", review, head=NOINDEX)
    rows = crawl(scrapy, serve(routes)).rows
    assert sum("Good: " in row["text"] for row in rows) == len(reviewed)
    assert sum(row["url"].endswith("print") for row in rows) < 20


def test_links_to_each_post_of_a_thread_and_to_a_login_are_no_placeholders(scrapy, serve):
    routes = {"/": html("Forum", *(link(f"/topic/{n}") for n in range(30)))}
    for n in range(30):
        posts = range(n * 10 + 100, n * 10 + 110)
        thread = html(f"Topic {n}", *(prose(p) + link(f"/post?p={p}") + link(f"/quote?p={p}") for p in posts))
        routes |= dict.fromkeys([f"/topic/{n}", *(f"/post?p={p}" for p in posts)], thread)
        routes |= {f"/quote?p={p}": html("Members", "<input type=password>") for p in posts}
    result = crawl(scrapy, serve(routes))
    assert count(result, "/topic/") == 30
    assert max(count(result, "/post"), count(result, "/quote")) < 100
