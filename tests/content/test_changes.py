import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.content.changes import difference
from crawler_project.content.clocks import Version, without_clocks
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
        ("<p>Wren, posted 2 hours ago", "<p>Wren, posted a day ago"),
        ("<p>Wren. Generated in 0.02 s", "<p>Wren. Generated in 0.113 s"),
        ("<p>Wren. Load time: 0,02 sec, 9 queries", "<p>Wren. Load time: 0,3 sec, 11 queries"),
        ("<p>Wren. Page: 5ms Template: 2ms", "<p>Wren. Page: 15ms Template: 1ms"),
        ("<p>Wren. Thu Jan  1 10:07:00 UTC 2026", "<p>Wren. Fri Jan  2 18:41:29 UTC 2026"),
        ("<p>Wren. 10:07 am, Thursday 1st January 2026", "<p>Wren. 6:41 pm, Friday 2nd January 2026"),
        ("<p>Wren. Today is 1 January 2026", "<p>Wren. Today is 2 January 2026"),
        ("<p>Thursday, January 1, 2026<p>Wren", "<p>Friday, January 2, 2026<p>Wren"),
        ("<p>Wren. Server time: 03:00", "<p>Wren. Server time: 04:30"),
        ("<p>Wren, posted at 14:07<!-- a -->", "<p>Wren, posted at 14:07<!-- b -->"),
        ("<p>See <a href='/x?utm_source=a&_wpnonce=1'>it</a>", "<p>See <a href=/x?_wpnonce=2>it</a>"),
        ("<p>Get <a href=/x?Expires=1&Signature=a>it</a>", "<p>Get <a href=/x?Expires=2&Signature=b>it</a>"),
        ("<nav><a href=/1>Shop</a></nav><p>Wren", "<nav><a href=/2>Shop</a></nav><p>Wren"),
        ("<p>Wren <a rel=next href=/1>Next</a>", "<p>Wren <a rel=next href=/2>Next</a>"),
    ],
)
def test_a_nonce_or_a_clock_is_no_change(before, after):
    assert account(before, after) == ""


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("<p>Open from 09:00", "<p>Open from 10:30", "“Open from 09:00” → “Open from 10:30”"),
        ("<p>Due 2 January", "<p>Due 3 January", "“Due 2 January” → “Due 3 January”"),
        ("<p>Won in 9.58 s", "<p>Won in 9.63 s", "“Won in 9.58 s” → “Won in 9.63 s”"),
        ("<p>Won in 2:19:10", "<p>Won in 2:20:04", "“Won in 2:19:10” → “Won in 2:20:04”"),
        (
            "<p>The <a href=/1.pdf>map</a>",
            "<p>The <a href=/2.pdf>map</a>",
            "“link map: http://site.test/1.pdf” → “link map: http://site.test/2.pdf”",
        ),
        (
            "<a href=mailto:a@b.test>Ada</a>",
            "<a href=mailto:c@b.test>Ada</a>",
            "“link Ada: mailto:a@b.test” → “link Ada: mailto:c@b.test”",
        ),
        ("<p>Wren", "<p>Wren<p>Heron<p>Swift", "added “Heron”, and 1 more line"),
        ("<p>Wren<p>Heron", "<p>Wren", "removed “Heron”"),
        ("<title>A</title>x", "<title>B</title>x", "“title: A” → “title: B”"),
    ],
)
def test_a_change_is_told_in_short(before, after, expected):
    assert account(before, after) == expected


@pytest.mark.parametrize(("text", "is_change"), [("Wren 2026-01-0{} 06:00", False), ("Open at {}:00", True)])
def test_a_crawl_on_the_hour_tells_a_clock_from_opening_hours(text, is_change):
    pages = (snapshot(text.format(day), fetched_at=f"2026-01-0{day}T06:00:02+00:00") for day in (6, 7))
    assert bool(difference(*pages, Plan())) == is_change


def test_without_the_time_of_the_fetch_only_a_whole_timestamp_is_a_clock():
    old, new = (Version(f"Won in 2:19:1{n}. 2026-01-0{n} 10:07:00", "") for n in (1, 2))
    assert without_clocks(old, new) == ("Won in 2:19:11. (time)", "Won in 2:19:12. (time)")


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
        (f"<h2>Related</h2>{LINKS}", f"<h2>Related</h2>{LINKS.replace('=/', '=/x')}", ""),
        ("<p>Viewed 101 times", "<p>Viewed 102 times", ""),
    ],
)
def test_all_that_a_page_marks_as_main_counts_but_for_teasers(before, after, expected):
    assert account(INTRO + before, INTRO + after) == expected


def test_a_link_in_the_main_text_counts_whatever_its_box_is_called():
    before = INTRO.replace("<main>", "<div class=widget>") + "Send <a href=/1>this form</a>."
    assert "this form: http://site.test/2" in account(before, before.replace("/1", "/2"))
