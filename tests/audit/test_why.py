from contextlib import closing

import pytest

from crawler_project.audit.graph import LinkGraph
from crawler_project.audit.why import explain
from crawler_project.store.store import Store


def why(audit, url):
    with closing(Store.open(audit.job)) as store:
        return "\n".join(explain(LinkGraph(store), url)).replace(audit.site, "")


@pytest.mark.parametrize(
    ("path", "verdict"),
    [
        ("/a", "Fetched: HTTP 200, at depth 1."),
        ("/gone", "Broken: HTTP 404."),
        ("/busy", "not known to be broken: HTTP 429."),
        ("/secret", "robots.txt forbids it"),
        ("/ad", "-a nofollow=ignore"),
        ("/moved", "Redirects (HTTP 302) to /lost\n/lost\n  Broken: HTTP 404."),
        ("/elsewhere", "Never seen"),
    ],
)
def test_each_fate_is_explained(audit, path, verdict):
    assert verdict in why(audit, audit.site + path)


@pytest.mark.parametrize(
    "typed", ["{host}/deep?a=1&b=2#top", "/deep?b=2&a=1&utm_source=x", " {host}/deep/?a=1&b=2"]
)
def test_a_url_is_found_as_a_person_types_it(audit, typed):
    assert why(audit, typed.format(host=audit.site.removeprefix("http://"))).startswith(
        "/deep?b=2&a=1\n  Fetched"
    )


def test_the_path_from_the_seed_shows_its_redirects(audit):
    assert "   0  /\n   1  /old\n      redirects to /new\n   2  /deep?b=2&a=1\n" in why(
        audit, "/deep?b=2&a=1"
    )


def test_an_unknown_url_on_another_site_says_that_the_site_was_not_crawled(audit):
    assert "No page of example.org was fetched." in why(audit, "example.org/x")


def test_all_gives_the_facts_and_every_link_with_its_text(audit):
    lines = audit.run("report", "--why", "/new", "--all").stdout.replace(audit.site, "")
    assert "  title        Home\n" in lines
    assert "Links in:\n" in lines
    assert "  /a  “link”\n" in lines
    assert "Links out:\n  200  /  “link”\n  301  /old  “link”\n" in lines


def test_a_variant_is_explained_with_its_evidence(tmp_path):
    with closing(Store.open(tmp_path, "write")) as store:
        store.execute(
            "INSERT INTO urls (key, url, site, kind, depth, priority, hops, state, reason, detail) VALUES"
            " (?1, ?1, 'a.test', 'page', 0, 0, 0, 'skipped', 'variant', 'Ten like it were copies.')",
            ("http://a.test/",),
        )
        lines = "\n".join(explain(LinkGraph(store), "http://a.test/"))
    assert "Ten like it were copies. -a variants=all" in lines
