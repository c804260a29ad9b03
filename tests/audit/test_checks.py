"""One audit of a site with a fault planted for each check. A proxy on loopback plays every host."""

from collections import defaultdict

import pytest

from crawler_project.audit.checks import CHECKS
from tests.audit.sites import file, good_page, issues, run_audit, sitemap
from tests.runner import ROOT, Runner
from tests.server import Reply, Server, redirect

SITE = "http://site.test"


def canonical(*urls):
    return "".join(f'<link rel="canonical" href="{url}">' for url in urls)


def translations(**urls):
    return "".join(f'<link rel="alternate" hreflang="{code}" href="{url}">' for code, url in urls.items())


LINKS = """
    <a href="/gone#part">Old prices</a> <a href="/gone#part"></a> <a href="/moved-to-gone">m</a>
    <a rel="nofollow" href="/gone-nofollow">n</a> <a rel="nofollow" href="http://other.test/gone">o</a>
    <img src="/gone.png" alt="A map"> <p style="background: url(/gone-inline.png)">
    <a href="htp://typo.test/">t</a> <a href="http://[oops/">b</a> <a href="mailto:a@site.test">m</a>
    <a href="/soft">s</a> <a href="/loop">l</a> <a href="/chain">c</a>
    <a href="/moved">m</a> <a href="/temporary">t</a>
    <a href="/plain#nowhere">f</a> <a href="/moved#caf%C3%A9">f</a> <a href="#top">f</a>
    <a href="/plain#named">f</a>
    <a href="/plain#:~:text=wrens">f</a> <a href="#/route">f</a> <a href="/private">p</a>
    <a href="http://other.test/999">r</a> <a href="http://other.test/401">r</a>
    <a href="http://other.test/wall">r</a>
    <a href="http://other.test/proxied">r</a> <a href="/cdn-cgi/l/email-protection#0160">mail</a>
    <a rel="nofollow" href="/cart?add-to-cart=5">Buy</a>
    <a rel="nofollow" href="/do" data-confirm="Sure?">x</a>
"""
PAGES = {
    "/links": good_page("links", head='<link rel="stylesheet" href="/site.css">', body=LINKS),
    "/plain": good_page("plain", "/2", body='<h2 id="café">Café</h2><a name="named"></a>'),
    "/hidden": good_page("hidden", head='<meta name="robots" content="noindex">', title=""),
    "/copy": good_page("plain", head=canonical("/plain")),
    "/lost-canonical": good_page("lost", head=canonical("/no-such-canonical")),
    "/two-canonicals": good_page("two", head=canonical("/two-canonicals", "/plain")),
    "/to-hidden": good_page("to hidden", head=canonical("/hidden")),
    "/en": good_page("en", head=translations(en="/en", de="/de", en_US="/en")),
    "/de": good_page("de"),
    "/untitled": good_page("untitled", title=""),
    "/twin-1": good_page("twin"),
    "/twin-2": good_page("twin"),
    "/short": good_page("short", title="Hi"),
    "/bare": "<title>A page with little else</title><p>Few words",
    "/sloppy": good_page(
        "sloppy",
        body='<h1>Again</h1><img src="/a.png"><img src="/b.png" alt="">'
        '<script type="application/ld+json">{"a": 1,}</script>',
    ),
    "/slow": Reply(good_page("slow"), wait=1.05),
    "/heavy": good_page("heavy", body=f"<!--{'x' * 500_000}-->"),
}
DEEP = {f"/{n}": good_page(f"level {n}", *[f"/{n + 1}"] * (n < 4)) for n in (2, 3, 4)}
LISTED = ["/", *PAGES.keys() - {"/copy", "/lost-canonical", "/to-hidden", "/short"}, *DEEP, "/orphan"]
ROUTES = {
    "/robots.txt": f"User-agent: *\nDisallow: /private\nSitemap: {SITE}/map.xml",
    "/map.xml": sitemap(*(SITE + path for path in LISTED)),
    **dict.fromkeys(["/", "/index.html"], good_page("home", *PAGES, "/index.html")),
    **PAGES,
    **DEEP,
    "/orphan": good_page("orphan"),
    "/site.css": file("text/css", "p { background: url('gone-in-css.png') }"),
    **dict.fromkeys(["/a.png", "/b.png"], file("image/png")),
    "/soft": "<title>Page not found</title><p>Sorry",
    "/moved-to-gone": redirect("/nowhere", 301),
    "/loop": redirect("/loop-back"),
    "/loop-back": redirect("/loop"),
    "/chain": redirect("/chain-2", 301),
    "/chain-2": redirect("/plain", 301),
    "/moved": redirect("/plain", 301),
    "/temporary": redirect("/plain", 302),
    "http://other.test/999": Reply(status=999),
    "http://other.test/401": Reply(status=401),
    "http://other.test/wall": Reply(status=403, headers={"cf-mitigated": "challenge"}),
    "http://other.test/proxied": Reply(status=403, headers={"Proxy-Status": "p; error=http_request_denied"}),
}
EXPECTED = {
    "broken_link": {"/gone#part", "/moved-to-gone", "/gone-nofollow", "http://other.test/gone"},
    "broken_asset": {"/gone.png", "/gone-inline.png", "/gone-in-css.png"},
    "broken_fragment": {"/plain#nowhere"},
    "malformed_link": {"htp://typo.test/", "http://[oops/"},
    "soft_404": {"/soft"},
    "unverified_link": {f"http://other.test/{name}" for name in ("999", "401", "wall", "proxied")},
    "redirect_loop": {"/loop"},
    "redirect_chain": {"/chain"},
    "link_to_redirect": {"/moved", "/moved#caf%C3%A9"},
    "noindex": {"/hidden"},
    "blocked_by_robots": {"/private"},
    "canonical_broken": {"/lost-canonical"},
    "canonical_elsewhere": {"/copy", "/lost-canonical", "/to-hidden"},
    "canonical_conflict": {"/two-canonicals", "/to-hidden"},
    "hreflang_error": {"/en"},
    "sitemap_not_indexable": {"/hidden"},
    "not_in_sitemap": {"/short"},
    "orphan": {"/orphan"},
    "deep_page": {"/4"},
    "title_missing": {"/untitled"},
    "title_duplicate": {"/twin-1", "/twin-2"},
    "title_length": {"/short"},
    "description_missing": {"/bare"},
    "description_duplicate": {"/twin-1", "/twin-2"},
    "h1_missing": {"/bare"},
    "h1_multiple": {"/sloppy"},
    "duplicate_content": {"/twin-1", "/twin-2"},
    "thin_content": {"/bare"},
    "alt_missing": {"/sloppy"},
    "invalid_json_ld": {"/sloppy"},
    "mixed_content": set(),  # It takes https: see test_folder.py.
    "heavy_page": {"/heavy"},
    "lang_missing": {"/bare"},
    "viewport_missing": {"/bare"},
}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    proxy = Server(lambda hit: ROUTES.get(hit.path.removeprefix(SITE)))
    scrapy = Runner(tmp_path_factory.mktemp("planted"))
    scrapy.result = run_audit(scrapy, SITE, "-a", f"proxy={proxy.url}", "--fail-on", "error")
    proxy.shutdown()
    proxy.server_close()
    scrapy.asked, scrapy.found = proxy.paths, defaultdict(list)
    for row in issues(scrapy, SITE):
        scrapy.found[row["check"]].append(row)
    return scrapy


@pytest.mark.parametrize("check", sorted(CHECKS.keys() - {"slow_page"}))
def test_each_check_finds_what_was_planted_for_it_and_nothing_else(planted, check):
    assert {row["url"] for row in planted.found[check]} == EXPECTED[check]


def test_a_slow_page_is_found(planted):
    assert "/slow" in {row["url"] for row in planted.found["slow_page"]}


def test_a_link_that_a_page_repeats_is_one_row_that_says_where_to_find_it(planted):
    (row,) = (row for row in planted.found["broken_link"] if row["url"] == "/gone#part")
    assert list(row.values()) == ["broken_link", "error", "/gone#part", "HTTP 404", "/links", "Old prices"]


def test_a_chain_is_one_finding_with_its_hops(planted):
    (row,) = planted.found["redirect_chain"]
    assert (row["detail"], row["referrer"]) == ("redirects to /chain-2 → /plain", "/links")


def test_a_file_that_a_stylesheet_names_is_to_be_mended_there(planted):
    assert {row["url"]: row["referrer"] for row in planted.found["broken_asset"]}[
        "/gone-in-css.png"
    ] == "/site.css"


def test_hreflang_wants_valid_codes_and_a_link_in_return(planted):
    details = sorted(row["detail"] for row in planted.found["hreflang_error"])
    assert details == [
        "/de (de) does not name this page in return",
        "“en_US” is not a language code such as en or en-GB",
    ]


def test_links_that_act_or_are_forbidden_are_never_requested_and_count_as_not_checked(planted):
    assert not {f"{SITE}/cart?add-to-cart=5", f"{SITE}/do", f"{SITE}/private"} & set(planted.asked)
    assert "2 URLs skipped (action)" in planted.result.stdout.partition("Not checked:")[2]


def test_the_command_prints_errors_writes_the_report_and_exits_with_3(planted):
    assert planted.result.status == 3
    assert "  /gone  HTTP 404  on /links\n" in planted.result.stdout
    assert "Broken links" in (planted.folder / "report.html").read_text()


def test_the_docs_describe_each_check_as_it_is_declared():
    docs = (ROOT / "docs/checks.md").read_text()
    for check in CHECKS.values():
        assert f"| `{check.name}` | {check.severity} |" in docs, "run `make docs`"
        assert check.why.replace("<", "&lt;") in docs, "run `make docs`"
