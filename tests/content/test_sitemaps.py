import contextlib
import gzip
from datetime import date
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler_project.content.sitemaps import (
    DamagedSitemap,
    NotASitemap,
    SitemapEntry,
    SitemapTooLarge,
    read_sitemap,
)

A, B = "http://site.test/a", "http://site.test/b"
LIMIT = 1_000_000
quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)
url_lists = st.lists(st.text("ab/?=&;#é日'", max_size=12).map(A.__add__), min_size=1, max_size=5)


def urlset(*locs):
    entries = "".join(f"<url><loc>{loc}</loc></url>" for loc in locs)
    return (
        f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    )


def locs(body):
    return [entry.loc for entry in read_sitemap(body, LIMIT)]


def locs_before_the_damage(body):
    found = []
    with pytest.raises(DamagedSitemap):
        for entry in read_sitemap(body, LIMIT):
            found.append(entry.loc)
    return found


@pytest.mark.parametrize(
    "text",
    [
        urlset(A),
        "\n\n  " + urlset(A),
        "\ufeff" + urlset(A),
        "<br /><b>Warning</b>: headers already sent" + urlset(A),
        f"<urlset><!-- <url><loc>{B}</loc></url> --><url><loc>\n {A} \n</loc></url></urlset>",
        f"<s:urlset><s:url><s:loc>{A}</s:loc></s:url></s:urlset>",
        f"<s:urlset><url><loc>{A}</loc></url></s:urlset>",
        f"<urlset><url><image:image><image:loc>{B}</image:loc></image:image><loc>{A}</loc></url></urlset>",
        f"<urlset><url><image xmlns='i'><loc>{B}</loc></image><loc>{A}</loc></url></urlset>",
        f"<urlset><url><xhtml:link rel='alternate' href='{B}'/><loc>{A}</loc></url></urlset>",
        f"<urlset><url>{A}</url></urlset>",
        f"<rss><channel><link>{B}</link><item><link>{A}</link></item></channel></rss>",
        f"<rss><channel><item><guid>{A}</guid></item></channel></rss>",
        f"<rdf:RDF><items/><item rdf:about='x'><link>{A}</link></item></rdf:RDF>",
        f"<feed><link href='{B}'/><entry><link rel='edit' href='{B}'/><link href='{A}'/></entry></feed>",
        f"<feed><entry><source><link href='{B}'/></source><link href='{A}'/></entry></feed>",
        f"# pages\r\n\r\n  {A}  \r\n",
    ],
)
def test_every_format_gives_its_page_and_nothing_else(text):
    assert list(read_sitemap(text.encode(), LIMIT)) == [SitemapEntry(A, None, False)]


@pytest.mark.parametrize("text", [urlset(A + "é"), A + "é"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("layers", [0, 1, 2])
def test_packing_makes_no_difference(text, encoding, layers):
    body = text.encode(encoding)
    for _ in range(layers):
        body = gzip.compress(body)
    assert locs(body) == [A + "é"]


def test_an_index_lists_sitemaps():
    body = f"<sitemapindex><sitemap><loc>{A}</loc><lastmod>2024-01-02</lastmod></sitemap></sitemapindex>"
    assert [entry[:3] for entry in read_sitemap(body.encode(), LIMIT)] == [(A, date(2024, 1, 2), True)]


@pytest.mark.parametrize("body", [urlset().encode(), b"<urlset/>", b"<urlset xmlns='http://x/' />"])
def test_a_sitemap_may_have_no_entries(body):
    assert locs(body) == []


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("?a=1&amp;b=2", "?a=1&b=2"),
        ("?a=1&b=2&copy=3&amp;c", "?a=1&b=2&copy=3&c"),
        ("?a&#38;b&#x26;c", "?a&b&c"),
        ("?a&amp;amp;b", "?a&amp;b"),
        ("<![CDATA[?a&amp;b&c<!--]]>", "?a&amp;b&c<!--"),
        ("/x<!-- note -->y", "/xy"),
    ],
)
def test_urls_are_unescaped_exactly_once(written, meant):
    assert locs(urlset(A + written).encode()) == [A + meant]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024", date(2024, 12, 31)),
        ("2024-02", date(2024, 2, 29)),
        (" 2024-02-03T23:00:00+10:00 ", date(2024, 2, 3)),
        ("Sat, 03 Feb 2024 10:00:00 GMT", date(2024, 2, 3)),
        ("2024-13", None),
        ("0000-00-00", None),
        ("yesterday", None),
        ("", None),
    ],
)
def test_lastmod_is_the_last_day_it_could_mean(text, expected):
    body = f"<urlset><url><lastmod>{text}</lastmod><loc>{A}</loc></url></urlset>"
    assert [entry[:3] for entry in read_sitemap(body.encode(), LIMIT)] == [(A, expected, False)]


@pytest.mark.parametrize("bad", [b"", b"/x</lo>", b"/<b>x</b>", b"/\xff", b"/&secret;", b"/&#99999999999;"])
def test_a_bad_entry_is_reported_and_costs_no_other(bad):
    body = b'<!DOCTYPE urlset [<!ENTITY secret "x">]>' + urlset(A, "BAD", B).encode().replace(b"BAD", bad)
    assert locs_before_the_damage(body) == [A, B]


@pytest.mark.parametrize("missing", ["</url>", "<url>"])
def test_a_missing_entry_tag_loses_no_url(missing):
    kept = "</url><url>".replace(missing, "")
    assert locs(urlset(A, B).replace("</url><url>", kept).encode()) == [A, B]


def test_a_bad_line_is_reported_and_costs_no_other():
    assert locs_before_the_damage(f"{A}\nnonsense\n{A} {B}\n{B}".encode()) == [A, B]


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"Not found",
        b"{}",
        b"<Error>denied</Error>",
        f"<!DOCTYPE html>\n{A}\n<feed>".encode(),
        b"\x89PNG",
    ],
)
def test_other_content_is_refused(body):
    with pytest.raises(NotASitemap):
        locs(body)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda body: gzip.compress(gzip.compress(body))])
def test_the_size_limit_applies_to_the_unpacked_file(pack):
    assert locs(pack(A.encode().ljust(LIMIT))) == [A]
    with pytest.raises(SitemapTooLarge):
        locs(pack(A.encode().ljust(LIMIT + 1)))


@quick
@given(url_lists)
def test_escaped_urls_come_back_as_they_were(urls):
    assert locs(urlset(*map(escape, urls)).encode()) == urls


@quick
@given(url_lists, st.data())
def test_a_cut_off_file_is_reported_and_gives_no_partial_url(urls, data):
    xml = urlset(*map(escape, urls)).encode()
    body = data.draw(st.sampled_from([xml, gzip.compress("\n".join(urls).encode(), mtime=0)]))
    cut = data.draw(st.integers(30, len(body) - 1))
    found = locs_before_the_damage(body[:cut])
    assert found == urls[: len(found)]


@quick
@given(st.lists(st.sampled_from(["<url>", "</url>", "<loc>", "</loc>", "<!--", "<![CDATA[", *"&;<>1é"])))
def test_tag_soup_raises_only_the_documented_error(pieces):
    with contextlib.suppress(DamagedSitemap):
        assert all(locs(f"<urlset>{''.join(pieces)}</urlset>".encode()))
