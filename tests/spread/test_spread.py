import os
import pty
import signal
from contextlib import suppress

import pytest

from tests.server import Reply, page, redirect
from tests.spread.scrapyd import free_port, wait_until


def words(nodes, seeds, *more, spider="linkspider", out="out.csv", delay=0):
    command = ["spread", spider, "-a", f"seeds={' '.join(seeds)}", "-a", f"delay={delay}", "-o", out, *more]
    return command + [word for node in nodes for word in ("--node", getattr(node, "url", node))]


def urls(result):
    return sorted(row["url"] for row in result.rows)


def pages_of(*sites):
    return sorted(site.url + path for site in sites for path in site.routes)


@pytest.fixture
def site(serve):
    def start(pages=3):
        paths = ["/", *(f"/{number}" for number in range(1, pages))]
        # Pages that are all alike could be a wall, and would be asked for again after a stop.
        return serve({path: page(*paths, title=path) for path in paths})

    return start


@pytest.fixture
def spread(scrapy):
    return lambda command, out="out.csv": scrapy.wait(scrapy.start(*command), out)


def test_sites_are_shared_between_the_nodes_and_merged_into_each_output(nodes, site, spread, scrapy):
    sites = [site() for _ in range(4)]
    more = ["-o", "out.xlsx", "-s", "USER_AGENT=spread-test"]
    result = spread(words(nodes, [site.url for site in sites], *more))
    assert result.status == 0, result.stderr
    assert urls(result) == pages_of(*sites)
    assert list(result.rows[0])[:3] == ["url", "status", "depth"]
    assert (scrapy.folder / "out.xlsx").exists()
    assert all(f"{node.url} takes 2 sites" in result.stderr for node in nodes)
    assert all(sorted(site.pages) == sorted(site.routes) for site in sites)
    assert {hit.headers["User-Agent"] for site in sites for hit in site.log} == {"spread-test"}
    assert not list((scrapy.folder / ".scrapy/spreads").iterdir())


def test_the_sites_of_a_killed_node_move_only_once_its_crawl_has_stopped(nodes, new_node, egg, site, scrapy):
    doomed, sites = new_node().add(egg), [site(16), site(2)]
    command = words([doomed, nodes[0]], [site.url for site in sites], "-s", "SPREAD_LEASE=2", delay=0.2)
    process = scrapy.start(*command)
    sites[0].wait_for_hits(2)
    doomed.process.kill()  # Its crawl lives on.
    result = scrapy.wait(process, "out.csv")
    assert result.status == 0, result.stderr
    assert urls(result) == pages_of(*sites)
    assert f"{doomed.url} does not answer" in result.stderr
    second_start = sites[0].paths.index("/robots.txt", 1)
    assert second_start < 16
    assert sorted(sites[0].paths[second_start + 1 :]) == sorted(sites[0].routes)


def test_with_no_node_left_the_rest_is_kept_and_a_second_run_adds_what_is_missing(
    nodes, site, scrapy, spread
):
    good, slow = site(), site(30)
    command = words(nodes, [slow.url, good.url], delay=0.5)
    process = scrapy.start(*command)
    for attempt, node in enumerate(nodes, 1):
        wait_until(lambda attempt=attempt: slow.paths.count("/robots.txt") == attempt)
        wait_until(lambda node=node: len(node.jobs("running")) == 1)
        node.post("cancel", job=node.jobs("running")[0], signal="KILL")
    result = scrapy.wait(process, "out.csv")
    assert result.status == 1
    assert f"Unfinished: {slow.url.removeprefix('http://')}\n" in result.stderr
    assert urls(result) == pages_of(good)
    result = spread([*command, "-a", "delay=0"])
    assert (result.status, urls(result)) == (0, pages_of(good, slow))
    assert len(good.pages) == 3


def test_fresh_starts_over_once_the_earlier_jobs_have_stopped(nodes, site, scrapy, spread):
    crawled = site(30)
    command = words(nodes[:1], [crawled.url], "-s", "SPREAD_LEASE=1", delay=0.5)
    process = scrapy.start(*command)
    crawled.wait_for_hits(2)
    process.kill()
    process.wait()
    result = spread([*command, "-a", "delay=0", "-a", "fresh=1", "-s", "SPREAD_LEASE=30"])
    assert (result.status, urls(result)) == (0, pages_of(crawled))
    assert sorted(crawled.paths[crawled.paths.index("/robots.txt", 1) + 1 :]) == sorted(crawled.routes)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_second_run_picks_up_the_jobs_already_started(nodes, site, scrapy, spread, stop):
    crawled = site(12)
    command = words(nodes, [crawled.url], delay=0.2)
    process = scrapy.start(*command)
    crawled.wait_for_hits(2)
    process.send_signal(stop)
    stopped = scrapy.wait(process)
    assert (stopped.status, "linkspider stopped" in stopped.stderr) == (1, True)
    result = spread(command)
    assert (result.status, urls(result)) == (0, pages_of(crawled))
    assert len(crawled.log) == 13


def test_a_job_left_alone_stops_and_is_resumed_where_it_was(nodes, site, scrapy, spread):
    crawled = site(20)
    command = words(nodes[:1], [crawled.url], "-s", "SPREAD_LEASE=2", delay=0.5)
    process = scrapy.start(*command)
    crawled.wait_for_hits(2)
    refused = spread(command)
    assert refused.status == 1 and "Another process" in refused.stderr
    process.kill()
    wait_until(lambda: not nodes[0].jobs("running"))
    assert len(crawled.pages) < 20
    result = spread([*command, "-a", "delay=0"])
    assert (result.status, urls(result)) == (0, pages_of(crawled))
    assert crawled.pages.count("/") == 1


def test_a_failed_job_goes_to_the_node_that_has_the_secret(nodes, site, spread):
    crawled = site()
    result = spread(words(nodes, [crawled.url], "-a", "auth=env:SITE_LOGIN"))
    assert (result.status, urls(result)) == (0, pages_of(crawled))
    assert "SITE_LOGIN is not set" in result.stderr
    assert crawled.log[-1].headers["Authorization"] == "Basic YWRhOmh1bnRlcjI="
    assert "hunter2" not in result.stderr + (nodes[1].folder / "scrapyd.log").read_text()


def test_a_seed_that_redirects_to_the_site_of_another_waits_its_turn(nodes, site, serve, spread):
    target = site(6)
    target.routes["/hidden"] = page("/")
    source = serve({"/": redirect(target.url + "/hidden")})
    result = spread(words(nodes, [target.url, source.url], delay=0.1))
    assert (result.status, urls(result)) == (0, pages_of(target))
    assert target.paths.index("/robots.txt", 1) == 7


def test_a_site_that_has_moved_is_followed_by_sitemapspider(nodes, serve, spread):
    target = serve({"/robots.txt": "", "/a": page()})
    target.routes["/sitemap.xml"] = f"<urlset><url><loc>{target.url}/a</loc></url></urlset>"
    source = serve(lambda hit: redirect(target.url + hit.path))
    result = spread(words(nodes, [source.url], spider="sitemapspider"))
    assert (result.status, urls(result)) == (0, [target.url + "/a"])


def test_sites_that_forbid_crawling_are_an_outcome_and_spare_the_output(nodes, serve, scrapy, spread):
    closed = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    earlier = scrapy.write("out.jsonl", '{"url": "earlier"}\n')
    result = spread(words(nodes, [closed.url], out="out.jsonl"))
    assert result.status == 1
    assert "robots.txt forbids it" in result.stderr
    assert closed.paths == ["/robots.txt"]
    assert earlier.read_text() == '{"url": "earlier"}\n'


def test_a_site_that_asks_for_a_long_wait_is_left_and_its_neighbours_are_kept(nodes, site, serve, spread):
    busy = serve({"/": page("/1"), "/1": Reply(status=429, headers={"Retry-After": "3600"})})
    good = site()
    good.routes["/2"] = Reply(status=500)
    result = spread(words(nodes[:1], [busy.url, good.url], "-a", "retries=0"))
    assert result.status == 1
    assert f"Unfinished: {busy.url.removeprefix('http://')}\n" in result.stderr
    assert set(pages_of(good)) < set(urls(result))
    assert busy.pages == ["/", "/1"]


def test_each_unusable_node_is_named_with_the_fix(new_node, egg, scrapy, spread):
    empty = new_node(username="ada", password="hunter2")
    no_items, dead = new_node(items_dir="").add(egg), f"http://127.0.0.1:{free_port()}"
    result = spread(words([empty, no_items, dead], [dead]))
    assert result.status == 1
    assert f"{empty.url} wants a username and password" in result.stderr
    assert f"{no_items.url} serves no items. Set items_dir" in result.stderr
    assert f"{dead} does not answer" in result.stderr
    scrapy.write("scrapy.cfg", f"[deploy:a]\nurl = {empty.url}/\nusername = ada\npassword = hunter2\n")
    result = spread(words([], [dead]))
    assert f"{empty.url} does not have the project crawler_project. Run scrapyd-deploy" in result.stderr
    assert not (scrapy.folder / "out.csv").exists()


def test_an_output_that_cannot_be_added_to_is_refused_before_any_node_is_asked(serve, scrapy, spread):
    node = serve({})
    scrapy.write("out.csv", "other,columns\n")
    result = spread(words([node], [node.url]))
    assert (result.status, result.stderr.count("\n"), node.log) == (2, 1, [])
    assert "-O" in result.stderr


def test_a_terminal_shows_what_each_node_is_doing(nodes, site, scrapy):
    ours, theirs = pty.openpty()
    scrapy.env |= {"TERM": "xterm", "COLUMNS": "120"}
    process = scrapy.start(*words(nodes, [site().url]), stderr=theirs)
    os.close(theirs)
    shown = b""
    with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            shown += chunk
    assert scrapy.wait(process).status == 0
    assert all(text in shown for text in (b"0 of 1 site done", b"idle", b"linkspider finished"))


def test_the_summary_says_what_the_jobs_left_out_and_remarked(nodes, serve, spread):
    deep = serve({"/": page("/a"), "/a": page("/b")})
    wide = serve({"/": page("/a", "/b", "/c") + "<h1>Wide</h1>", "/a": page("/d")})
    more = ["max_depth=1", "max_pages_per_site=2", "field.t=nosuch", "field.h=h1"]
    result = spread(words(nodes, [deep.url, wide.url], *(word for one in more for word in ("-a", one))))
    for text in (
        "2 depth",
        "The depth limit of 1 left out 2 URLs.",
        "The budget left out 2 URLs.",
        "\nThe selector of field.t matched nothing",
        f"For {deep.url.removeprefix('http://')}: The selector of field.h matched nothing",
    ):
        assert text in result.stderr


@pytest.mark.parametrize(
    "line",
    ["--node A B linkspider", "--node A linkspider --node B", "linkspider --node A B"],
)
def test_the_spider_may_be_named_before_or_after_the_nodes(serve, spread, line):
    servers = {"A": serve({}), "B": serve({})}
    given = [servers[word].url if word in servers else word for word in line.split()]
    result = spread(["spread", *given, "-a", f"seed={servers['A'].url}", "-o", "out.csv"])
    assert all(f"{server.url} is no scrapyd server" in result.stderr for server in servers.values())
