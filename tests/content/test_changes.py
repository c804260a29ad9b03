import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.content.changes import difference
from crawler_project.content.extraction import Plan
from tests.pages import snapshot

LATER = "2026-01-02T18:41:30+00:00"


def account(before, after, **plan):
    return difference(snapshot(before), snapshot(after, fetched_at=LATER), Plan(**plan))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<script nonce=a1>x</script><p>Wren", "<script nonce=b2>y</script><p>Wren"),
        ("<p>Wren<p>It is 10:06:59", "<p>Wren<p>It is 18:41:30"),
        ("<p>Wren. Served 2026-01-01 21:07", "<p>Wren. Served 2026-01-03 05:41"),
        ("<p>Wren, posted 2 hours ago, in 0.31 s", "<p>Wren, posted a day ago, in 0.29 s"),
    ],
)
def test_a_nonce_or_a_clock_is_no_change(before, after):
    assert account(before, after) == ""


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("<p>Open from 09:00", "<p>Open from 10:30", "“Open from 09:00” → “Open from 10:30”"),
        ("<p>Wren", "<p>Wren<p>Heron<p>Swift", "added “Heron”, and 1 more line"),
        ("<p>Wren<p>Heron", "<p>Wren", "removed “Heron”"),
        ("<title>A</title>x", "<title>B</title>x", "“title: A” → “title: B”"),
    ],
)
def test_a_change_is_told_in_short(before, after, expected):
    assert account(before, after) == expected


def test_the_account_of_a_long_line_shows_where_it_differs():
    assert "costs 12" in account("<p>" + "word " * 200 + "costs 11", "<p>" + "word " * 200 + "costs 12")


def test_with_fields_only_they_count():
    fields = (("price", "b"),)
    assert account("<p>Old <b>3</b>", "<p>New <b>3</b>", fields=fields) == ""
    assert account("<p><b>3</b>", "<p><b>4</b>", fields=fields) == "“price: 3” → “price: 4”"


@given(st.text(st.characters(categories=["L", "N", "Zs"])))
def test_a_comment_changes_nothing(text):
    assert account(f"<p>{text}", f"<p>{text}<!-- cached -->") == ""


INTRO = (
    "<main><h1>Jobs</h1><p>" + "We are a field station by the creek, and we are always looking for help. " * 9
)
LINKS = "<ul>" + "".join(f"<li><a href=/{name}>{name}</a>" for name in ("Cook", "Guide", "Ranger", "Clerk"))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (LINKS, LINKS + "<li><a href=/x>Pilot</a>", "added “Pilot”"),
        ("<p>Price $10", "<p>Price $11", "“Price $10” → “Price $11”"),
        ("<ol><li>Boil<li>Stir", "<ol><li>Stir<li>Boil", "the same lines in another order"),
        (f"<h2>Latest posts</h2>{LINKS}", f"<h2>Latest posts</h2>{LINKS}<li><a href=/x>Pilot</a>", ""),
        (
            f"<div class=related-posts>{LINKS}",
            f"<div class=related-posts>{LINKS}<li><a href=/x>Pilot</a>",
            "",
        ),
        ("<p>Viewed 101 times", "<p>Viewed 102 times", ""),
    ],
)
def test_all_that_a_page_marks_as_main_counts_but_for_teasers(before, after, expected):
    assert account(INTRO + before, INTRO + after) == expected
