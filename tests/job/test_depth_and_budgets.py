import random

import pytest

from tests.server import Reply, in_turn, page, redirect

WIDE = {"CONCURRENT_REQUESTS_PER_DOMAIN": 16}


def chain(length):
    return {f"/{n}": page(f"/{n + 1}") for n in range(length)}


def test_depth_is_the_shortest_path_whatever_is_slow_or_retried(scrapy, serve):
    chance = random.Random(5)
    graph = {n: chance.sample(range(200), 3) for n in range(200)}
    depths, order = {0: 0}, [0]
    for n in order:
        for k in graph[n]:
            if k not in depths:
                depths[k] = depths[n] + 1
                order.append(k)
    routes = {}
    for n, links in graph.items():
        reply = Reply(page(*(f"/{k}" for k in links)), wait=chance.choice([0, 0, 0.15]))
        routes[f"/{n}"] = in_turn(*[Reply(status=500, wait=0.1)] * chance.choice([0, 0, 2]), reply)
    result = scrapy.crawl("linkspider", seed=serve(routes).url + "/0", settings=WIDE)
    assert {int(row["url"].rpartition("/")[2]): row["depth"] for row in result.rows} == depths


def test_a_redirect_that_is_retried_still_gives_its_target_the_shortest_depth(scrapy, serve):
    old = in_turn(Reply(status=500), redirect("/new"))
    site = serve({"/": page("/old", "/a"), "/old": old, "/a": page("/new"), "/new": page(title="New")})
    assert scrapy.crawl("linkspider", seed=site.url, settings={"RETRY_WAIT": 0.5}).row("/new")["depth"] == 1


def test_a_shorter_path_through_a_slow_site_reaches_what_was_too_deep(scrapy, serve):
    quick = serve(chain(9))
    slow = serve({"/": Reply(page(quick.url + "/3"), wait=1.5)})
    scrapy.crawl("linkspider", seeds=f"{quick.url}/0 {slow.url}", scope="web", max_depth=3)
    assert quick.pages == [f"/{n}" for n in range(6)]
    again = scrapy.wait(scrapy.start("extract", "-O", "again.jsonl"), "again.jsonl")
    assert [again.row(f"/{n}")["depth"] for n in range(6)] == [0, 1, 2, 1, 2, 3]


@pytest.mark.parametrize(
    ("arguments", "pages"),
    [
        ({}, 10),
        ({"scope": "web"}, 6),
        ({"scope": "web", "max_depth": 7}, 8),
        ({"max_depth": 0}, 1),
        ({"max_depth": -1}, 10),
        ({"settings": {"DEPTH_LIMIT": 2}}, 3),
    ],
)
def test_the_depth_limit(scrapy, serve, arguments, pages):
    assert len(scrapy.crawl("linkspider", seed=serve(chain(9)).url + "/0", **arguments).rows) == pages


def test_a_crawl_that_the_backstop_cuts_is_unfinished(scrapy, serve):
    site = serve({f"/{n}": page(f"/{n + 1}", text=f"Chapter {n * 7919}") for n in range(1003)})
    result = scrapy.crawl("linkspider", seed=site.url + "/0")
    assert (result.status, len(result.rows)) == (1, 1001)
    assert "-a max_depth=" in result.stderr
    result = scrapy.crawl("linkspider", seed=site.url + "/0", max_depth=-1)
    assert (result.status, len(result.rows), len(site.pages)) == (0, 1004, 1004)


def test_raising_the_depth_continues_the_job(scrapy, serve):
    site = serve(chain(9))
    assert "max_depth" in scrapy.crawl("linkspider", seed=site.url + "/0", max_depth=1).stderr
    assert (
        scrapy.crawl("linkspider", seed=site.url + "/0", max_depth=3).paths
        == site.pages
        == ["/0", "/1", "/2", "/3"]
    )


def hub():
    routes = {f"/p{n}": page() for n in range(30)} | {f"/r{n}": redirect(f"/p{n}") for n in range(30)}
    routes["/p1"] = in_turn(Reply(status=500), page())
    return routes | {"/": page(*(f"/r{n}" for n in range(30)))}


def test_the_budget_is_exact_and_raising_it_continues_the_job(scrapy, serve):
    site = serve(hub())
    for budget in (7, 20):
        result = scrapy.crawl("linkspider", seed=site.url, max_pages=budget, settings=WIDE)
        assert (result.status, len(set(result.paths)), len(result.rows)) == (0, budget, budget)
        assert len({path for path in site.pages if not path.startswith("/r")}) == budget
        assert "max_pages" in result.stderr
    assert set(scrapy.skipped().values()) == {"budget"}


def test_each_site_has_its_own_budget(scrapy, serve):
    sites = serve(hub()), serve(hub())
    result = scrapy.crawl(
        "linkspider", seeds=" ".join(s.url for s in sites), max_pages_per_site=4, settings=WIDE
    )
    assert [sum(row["url"].startswith(site.url + "/") for row in result.rows) for site in sites] == [4, 4]


def test_the_stock_page_count_is_exact_too(scrapy, serve):
    site = serve(lambda hit: page(*range(40)))
    scrapy.crawl("linkspider", seed=site.url, settings=WIDE | {"CLOSESPIDER_PAGECOUNT": 5})
    assert len(site.pages) == 5
