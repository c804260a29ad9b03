import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.urls.patterns import count_options, shape_of, view_of

SITE = "http://site.test"


@pytest.mark.parametrize(
    ("path", "kind", "is_counted"),
    [
        ("/shop?size=m&colour=red", "/shop?colour=*&size=*", False),
        ("/repo/tree/src/main.c?id=9f86d0", "/repo/tree/**?id=*", False),
        ("/?p=repo.git;a=log", "/?a=*&p=*", False),
        ("/list?showmsg=1", "/list?showmsg=*", False),
        ("/item.php?id=17", "/item.php?id=*", True),
        ("/list?sort=up&page=2", "/list?page=*&sort=*", True),
        ("/blog/page/3/", "/blog/page/*/", True),
        ("/2026/05/17/", "/*/*/*/", True),
    ],
)
def test_kinds(path, kind, is_counted):
    shape = shape_of(SITE + path)
    assert (shape.kind, shape.is_counted) == (kind, is_counted)


@pytest.mark.parametrize(
    ("page", "link", "pattern"),
    [
        ("/wiki/Grey_heron", "/w.php?title=Grey+heron&action=history", "/w.php?action=history&title=*"),
        (
            "/wiki/Grey_heron",
            "/w.php?title=Talk:Grey_heron&action=edit&section=2",
            "/w.php?action=edit&title=*",
        ),
        ("/doku.php?id=heron", "/doku.php?id=heron&do=edit", "/doku.php?do=edit&id=*"),
        ("/heron/", "/heron/print", "/*/print"),
        ("/wiki/Grey_heron", "/wiki/Wren", None),
        ("/", "/wiki/Wren", None),
    ],
)
def test_views(page, link, pattern):
    view = view_of(SITE + link, SITE + page)
    assert (view and view.pattern) == pattern


def test_turning_the_page_is_no_option():
    assert [count_options(f"{SITE}/?{query}") for query in ("page=2", "page=about", "a=1&b=2&p=3")] == [
        0,
        1,
        2,
    ]


@given(st.lists(st.text("ab1=%?/", max_size=5), max_size=4), st.text("ab1/.%", max_size=9))
def test_the_order_of_parameters_changes_no_pattern(pairs, path):
    urls = [f"{SITE}/{path}?{'&'.join(order)}" for order in (pairs, pairs[::-1])]
    one, other = map(shape_of, urls)
    assert (one.kind, one.narrower_kinds) == (other.kind, other.narrower_kinds)
    assert view_of(*urls) == view_of(*urls[::-1])
