import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.urls.parts import is_media, referer_header, site_of
from crawler_project.urls.resolve import resolve, resolve_all

BASE = "http://site.test/a/b.html?x=1"
HREFS = st.lists(st.sampled_from([*"ab/?.\\:@% é", "..", "//", "http:", "https://", "\n"]), max_size=6).map(
    "".join
)


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("", BASE),
        ("?", "http://site.test/a/b.html?"),
        ("../c#d", "http://site.test/c"),
        ("//user:secret@OTHER.test:80/@x", "http://other.test/@x"),
        ("file:///etc/passwd", None),
        ("http://", None),
    ],
)
def test_resolve(href, url):
    assert resolve(BASE, href) == url


def test_a_query_takes_the_pages_encoding():
    assert resolve(BASE, "/é?é★", "cp1252") == "http://site.test/%C3%A9?%E9%26%239733%3B"


@given(st.lists(HREFS))
def test_the_shared_cache_never_changes_a_result(hrefs):
    for base in (BASE, "http://site.test/a/other?y=/2"):
        assert resolve_all(base, hrefs) == list(
            dict.fromkeys(filter(None, (resolve(base, href) for href in hrefs)))
        )


@given(st.text())
def test_a_resolved_url_is_ascii_and_resolves_to_itself(href):
    url = resolve(BASE, href)
    assert url is None or (url.isascii() and resolve(BASE, url) == url)


@pytest.mark.parametrize(
    ("url", "site"),
    [("https://www.a.test/x", "a.test"), ("http://a.test:81/", "a.test:81"), ("file:///a/b", "")],
)
def test_site(url, site):
    assert site_of(url) == site


@pytest.mark.parametrize(
    ("path", "media"),
    [("/a.PDF", True), ("/wiki/Node.js", False), ("/wiki/File:A.png", False), ("/view?f=a.png", False)],
)
def test_media_is_told_by_name_only_where_the_name_is_sure(path, media):
    assert is_media("http://site.test" + path) == media


@pytest.mark.parametrize(
    ("url", "header"),
    [
        ("https://a.test/y", "https://a.test/x?q"),
        ("https://a.test.evil/", "https://a.test/"),
        ("http://a.test/", None),
    ],
)
def test_the_full_referer_stays_within_its_origin(url, header):
    assert referer_header("https://a.test/x?q", url) == header
