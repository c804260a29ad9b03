import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.urls.keys import page_key
from crawler_project.urls.traps import is_trap

SITE = "http://site.test"


@pytest.mark.parametrize(
    "variant",
    [
        "/~a?y=2&x=1",
        "/%7ea?x=1&y=2&",
        "/~a?x=1&utm_source=mail&y=2&fbclid=z",
        "/~a;jsessionid=1F?x=1&y=2",
        "/~a?x=1&y=2&PHPSESSID=1",
        "/~a?x=1&y=2&sid=9f86d081884c7d65",
        "/~a?x=1&y=2&sessionid=abcdefab",
        "/~a?x=1&y=2&session=xK9mPq2ZrT",
        "/~a?x=1&x=1&y=2",
    ],
)
def test_spellings_of_one_page_share_a_key(variant):
    assert page_key(SITE + variant) == SITE + "/~a?x=1&y=2"


@pytest.mark.parametrize(
    "query",
    [
        "id=7",
        "sid=12",
        "sid=20240101",
        "session=spring2026",
        "session=2026fall",
        "sid=AB000001",
        "session=2026-semester-one-on-campus",
        "s=word",
    ],
)
def test_parameters_that_name_a_page_are_kept(query):
    assert page_key(f"{SITE}/?{query}") == f"{SITE}/?{query}"


@given(st.permutations(["a=1", "b=", "c", "d=%2F", "utm_id=1"]))
def test_the_order_of_parameters_does_not_matter(pairs):
    assert page_key(f"{SITE}/?{'&'.join(pairs)}") == f"{SITE}/?a=1&b=&c&d=%2F"


@pytest.mark.parametrize(
    ("path", "trap"),
    [
        ("/a/a/a/a/", True),
        ("/x/a/b/a/b/a/b", True),
        ("/1/1/1/1/1/1/1/1", True),
        ("/in?to=%2Fin%3Fto%3D%252Fin%253Fto%253D%25252Fin%25253F", True),
        ("/2011/11/11/11/news", False),
        ("/pear/pear/tree/main/pear/src/main/java/pear", False),
        ("/?id=49999", False),
    ],
)
def test_traps(path, trap):
    assert is_trap(SITE + path) == trap


@given(st.lists(st.sampled_from("abc"), min_size=12))
def test_any_walk_over_a_few_relative_links_ends(steps):
    assert is_trap(f"{SITE}/{'/'.join(steps)}/")
