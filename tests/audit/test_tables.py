from contextlib import closing

import pytest

from crawler_project.audit import tables
from crawler_project.audit.graph import LinkGraph
from crawler_project.store.store import Store


def table(audit, name):
    """The rows, with the site's own URLs as paths."""
    with closing(Store.open(audit.job)) as store:
        rows = tables.TABLES[name][1](LinkGraph(store))
        return [tuple(v.replace(audit.site, "") if isinstance(v, str) else v for v in row) for row in rows]


def test_a_broken_url_has_a_row_for_each_page_that_links_to_it_and_the_most_linked_comes_first(audit):
    assert table(audit, "broken")[:2] == [("/gone", 404, "", "/"), ("/gone", 404, "", "/a")]


def test_a_link_to_a_redirect_breaks_with_its_target(audit):
    assert ("/lost", 404, "redirected from /moved", "/a") in table(audit, "broken")


def test_a_loop_and_a_dead_host_are_broken_but_a_429_a_refusal_and_a_large_page_are_not(audit):
    assert {row[0] for row in table(audit, "broken")} == {"/gone", "/lost", "/loop", f"{audit.dead}/"}


def test_links_to_a_redirect_count_once_for_its_target_and_never_for_the_page_itself(audit):
    rows = {row[0]: row[1:3] for row in table(audit, "inlinks")}
    assert rows["/new"] == (2, 1)
    assert "/old" not in rows


def test_a_nofollow_link_is_counted_and_passes_no_rank(audit):
    rows = {row[0]: row for row in table(audit, "inlinks")}
    assert rows["/ad"][1] == 1
    assert rows["/ad"][3] < rows["/secret"][3]
    assert sum(row[3] for row in rows.values()) == pytest.approx(1)


def test_redirects_name_their_status_and_target(audit):
    assert table(audit, "redirects") == [("/old", 301, "/new"), ("/moved", 302, "/lost")]


def test_skipped_urls_name_their_reason_and_referrer(audit):
    expected = [("/ad", "nofollow", "/"), ("/secret", "robots", "/"), ("/big", "too large", "/")]
    assert table(audit, "skipped") == expected


def test_redirects_that_were_left_in_a_circle_are_broken(tmp_path):
    with closing(Store.open(tmp_path, "write")) as store:
        for url_id, target in ((1, 2), (2, 1)):
            store.execute(
                "INSERT INTO urls (id, key, url, site, kind, depth, priority, hops, state, target)"
                " VALUES (?1, ?1, 'http://a/' || ?1, 'a', 'page', 0, 0, 0, 'redirected', ?2)",
                (url_id, target),
            )
        assert {row[2] for row in tables.broken(LinkGraph(store))} == {"redirect loop"}


def test_sites_that_link_to_a_url_are_counted(scrapy, serve):
    popular = serve({"/": "<p>Hello"})
    link = f'<a href="{popular.url}/">x</a>'
    fans = [serve({"/": link + '<a href="/2">2</a>', "/2": link}) for _ in range(2)]
    scrapy.crawl("linkspider", seeds=" ".join(fan.url for fan in fans))
    scrapy.site = popular.url
    assert table(scrapy, "inlinks")[0][:3] == ("/", 4, 2)


def test_pages_have_their_facts_and_their_clicks_from_the_seed(audit):
    columns = tables.TABLES["pages"][0]
    rows = {row[0]: dict(zip(columns, row, strict=True)) for row in table(audit, "pages")}
    assert rows.keys() == {"/", "/a", "/new", "/deep?b=2&a=1"}
    assert rows["/new"].items() >= {"title": "Home", "status": 200, "depth": 1, "inlinks": 2}.items()
    assert (rows["/deep?b=2&a=1"]["noindex"], rows["/deep?b=2&a=1"]["words"]) == (True, 2)


def test_links_have_their_text_rel_and_status(audit):
    rows = table(audit, "links")
    assert ("/a", "/gone", "link", "", 404) in rows
    assert ("/", "/ad", "", "nofollow", None) in rows
