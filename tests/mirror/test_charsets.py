import pytest
from hypothesis import given
from hypothesis import strategies as st
from w3lib.encoding import html_to_unicode

from crawler_project.mirror.charsets import self_contained_page, self_contained_stylesheet


@pytest.mark.parametrize(
    ("body", "content_type", "saved"),
    [
        (b"<!doctype html><head><p>", "charset=UTF-8", b'<!doctype html><head><meta charset="UTF-8"/><p>'),
        (b"<header>", "charset=utf-8", b'<meta charset="utf-8"/><header>'),
        (b"<meta charset=latin1>", "charset=utf-8", b'<meta charset="utf-8"/><meta charset=latin1>'),
        (b"<meta charset=utf8>", "charset=utf-8", b"<meta charset=utf8>"),
        (b"\xef\xbb\xbf<p>", "charset=latin1", b"\xef\xbb\xbf<p>"),
        (b"<p>", "text/html", b"<p>"),
        (b"<p>rendered", "charset=latin1", b"\xef\xbb\xbf<p>rendered"),
    ],
)
def test_a_page_gains_a_charset_only_if_it_needs_one(body, content_type, saved):
    assert self_contained_page(body, "utf-8", content_type)[0] == saved


@pytest.mark.parametrize(
    ("body", "content_type", "saved"),
    [
        (b"a{}", "charset=latin1", b"a{}"),
        (b"\xe9{}", "charset=latin1", b'@charset "latin1";\xe9{}'),
        (b'@charset "latin1";\xe9{}', "charset=latin1", b'@charset "latin1";\xe9{}'),
        ("é{}".encode("utf-16"), "text/css", "é{}".encode("utf-8-sig")),
    ],
)
def test_a_stylesheet_gains_a_charset_only_if_it_needs_one(body, content_type, saved):
    assert self_contained_stylesheet(body, content_type)[0] == saved


@given(st.text("aあ日 "), st.sampled_from(["utf-8", "shift_jis", "euc-jp", "utf-16le", "iso-2022-jp"]))
def test_a_saved_page_reads_the_same_without_its_header(text, label):
    body, content_type = f"<p>{text}".encode(label), f"text/html; charset={label}"
    saved, _ = self_contained_page(body, html_to_unicode(content_type, body)[0], content_type)
    assert html_to_unicode(None, saved)[1].endswith(f"<p>{text}")
