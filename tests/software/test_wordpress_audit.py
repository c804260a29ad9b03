from collections import defaultdict

from tests.audit.sites import issues, run_audit
from tests.server import Reply

PLANTED = {
    "broken_link": {
        "/gone-page/",
        "/old-dead",
        "/wp-content/uploads/gone.pdf",
        "/gone-nofollow/",
        "/gone-deep/",
        "http://sponsor.test/deal",
    },
    "broken_asset": {"/wp-content/uploads/missing.png"},
    "malformed_link": {"htp://typo.test/"},
    "redirect_loop": {"/loop1"},
    "broken_fragment": {"/post-5/#no-such-anchor"},
    "redirect_chain": {"/old-a"},
    "sitemap_not_indexable": {"/post-20/", "/post-21/", "/post-30/"},
    "orphan": {"/orphan-landing/", "/sample-page/"},
    "title_duplicate": {"/post-40/", "/post-41/"},
    "duplicate_content": {"/post-40/", "/post-41/"},
    "alt_missing": {"/post-193/"},
}


def test_an_audit_finds_each_planted_fault_and_raises_no_other_error_or_warning(scrapy, serve, wordpress):
    outside = serve(lambda hit: Reply(status=200) if hit.path == "http://partner.test/x" else None)
    scrapy.env |= {"http_proxy": outside.url, "https_proxy": outside.url, "no_proxy": "127.0.0.1"}
    assert run_audit(scrapy, wordpress.url, "--fail-on", "error").status == 3
    serious, notices = defaultdict(set), defaultdict(set)
    for row in issues(scrapy, wordpress.url):
        (notices if row["severity"] == "notice" else serious)[row["check"]].add(row["url"])
    assert serious == PLANTED
    assert notices["noindex"] >= {"/post-20/", "/post-21/"}
    assert (notices["canonical_elsewhere"], notices["h1_multiple"]) == ({"/post-30/"}, {"/post-191/"})
