import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.content.nesting import why_not_to_parse
from tests.pages import URL, document

TAGS = [
    "<p>",
    "</p>",
    "<pre>",
    "</pre>",
    "<td>",
    "<table>",
    "<b hidden>",
    "<svg>",
    "<a href=x>",
    "<frameset>",
    " x\n",
]


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("<div>a<p>b\n  c</p>d</div>", "a\nb c\nd"),
        ("<ul><li>a<li><i>b</i>c</ul>", "a\nbc"),
        ("<pre>a\n<b>b</b></pre>", "a\nb"),
        ("a<template>c</template><p style='DISPLAY: none'>d<p>e", "a\ne"),
        ("<frameset></frameset>", ""),
    ],
)
def test_text_has_one_line_per_block(source, text):
    assert document(source).text == text


def test_the_title_is_not_that_of_a_picture():
    assert document("<body><svg><title>Icon</title></svg><title>Page</title>").title == "Page"


def test_the_first_base_counts_wherever_it_stands():
    assert document("<a href=x></a><base href=/b/><base href=/c/>").links().plain == ["http://site.test/b/x"]


def test_links_are_found_thousands_of_levels_down():
    source = "<div>" * 9000 + "<a href=deep>x</a>"
    assert why_not_to_parse(source.encode()) is None
    assert document(source).links().plain == [URL + "deep"]


@pytest.mark.parametrize(
    ("source", "too_deep"),
    [(b"<div>" * 20_000 + b"</div>" * 20_000, True), (b"<tr><td><font>x<br>" * 50_000, False)],
    ids=["nested", "long"],
)
def test_only_real_nesting_is_too_deep(source, too_deep):
    assert why_not_to_parse(source) == ("nested over 10,000 levels deep" if too_deep else None)


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"])))
def test_escaped_text_comes_back(text):
    assert document(f"<p>{html.escape(text)}").text == " ".join(text.split())


@given(st.lists(st.sampled_from(TAGS), max_size=30).map("".join))
def test_tag_soup_gives_tidy_lines_and_leaves_the_tree_as_it_was(source):
    page = document(source)
    before = page.tree.html
    assert "\0" not in page.text
    assert "<pre>" in source or all(line and line == line.strip(" ") for line in page.text.splitlines())
    assert page.tree.html == before
