from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.fields import Fields
from crawler_project.content.selectors import check_selector

BASE = "http://site.test/news/"
PAGE = LexborHTMLParser("""<title>News</title>
<h1 id=1st class="w-1/2">Top <b>s</b>tories<script>x</script></h1>
<table id=list>
<tr class=story><td>1.<td><a href=one>One</a><tr><td><span class=score>10</span>
<tr class=story><td>2.<td><a href=/two>Two</a><tr><td>new
<tr class=story><td>3.<td><a href="http://[">Three</a><tr><td><span class=score>30</span>
</table><img src=a.svg alt="a, +b"><div hidden><p>A<p>B</div><pre><code>if <b>x</b>:\n  y</code></pre>
<template><h2>Not <b>yet</b></h2></template><h2>Now <b>here</b></h2>""")
quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@pytest.mark.parametrize(
    ("selector", "value"),
    [
        ("title", "News"),
        ("h1", "Top stories"),
        ("h1 ::text", "Top stories"),
        ("h1::text", "Top tories"),
        ("//h1", "Top stories"),
        ("body/h1", "Top stories"),
        (r"#\31 st", "Top stories"),
        (r".w-1\/2", "Top stories"),
        ("#list > tbody > tr:nth-child(3) > td:nth-child(2) > a", "Two"),
        ('//*[@id="list"]/tbody/tr[3]/td[2]/a', "Two"),
        ("/html/body/table/tbody/tr[1]", "1.\tOne"),
        (".score", "10\n30"),
        (".score::text", "10\n30"),
        ("a::attr(href)", f"{BASE}one\nhttp://site.test/two\nhttp://["),
        ("//img/@src", f"{BASE}a.svg"),
        ('img[alt="a, +b"]::attr(alt)', "a, +b"),
        ("div", "A\nB"),
        ("pre", "if x:\n  y"),
        ("pre code", "if x:\n  y"),
        ("code::text", "if :\n  y"),
        ("h2", "Not yet\nNow here"),
        ("count(//a)", "3"),
        ("count(//a) div 2", "1.5"),
        ("number(//h1)", ""),
        ("string(//a)", "One"),
        ("boolean(//a)", "true"),
        ("//a[re:test(., '^Tw') and not(has-class('x'))]/text()", "Two"),
        ("video", ""),
        ("//a[re:test(., '(')]", ""),
        ("//a/namespace::*", ""),
    ],
)
def test_a_field_gives_what_its_selector_means(selector, value):
    assert Fields({"x": selector, "y": "title"}, None).rows(PAGE, BASE) == [{"x": value, "y": "News"}]


@pytest.mark.parametrize("each", ["tr.story", "//tr[@class='story']", "tr.story::attr(class)"])
@pytest.mark.parametrize(
    ("selector", "values"),
    [
        *[
            (s, ["One", "Two", "Three"])
            for s in ("a", "//a", ".//a", "./td/a", "td[2]", "> td > a", "(//a)[1]")
        ],
        ("+ tr .score", ["10", "", "30"]),
        ("following-sibling::tr[1]//span", ["10", "", "30"]),
        ("a, + tr .score", ["One\n10", "Two", "Three\n30"]),
        ("count(//td)", ["2"] * 3),
        ("::attr(class)", ["story"] * 3),
        ("@class", ["story"] * 3),
        ("/html/head/title", ["News"] * 3),
        ("//h1", ["Top stories"] * 3),
        ("string(//title)", ["News"] * 3),
        ("//a[starts-with(., 'T')]", ["", "Two", "Three"]),
        (".//h1", [""] * 3),
        ("h1", [""] * 3),
    ],
)
def test_with_each_fields_are_relative_to_the_match(each, selector, values):
    assert [row["x"] for row in Fields({"x": selector, "y": "td"}, each).rows(PAGE, BASE)] == values


def test_no_row_is_blank():
    assert Fields({"x": "video", "y": "img"}, None).rows(PAGE, BASE) == []
    assert Fields({"x": ".score"}, "tr").rows(PAGE, BASE) == [{"x": "10"}, {"x": "30"}]


def test_reading_fields_leaves_the_tree_as_it_was():
    before = PAGE.html
    assert Fields({"x": "body", "y": "code"}, None).rows(PAGE, BASE)
    assert PAGE.html == before


def test_a_selector_is_unmatched_until_some_page_matches_it():
    fields = Fields({"title": "a", "price": ".price"}, "tr")
    assert fields.rows(LexborHTMLParser(""), BASE) == []
    assert fields.unmatched() == ["each", "field.title", "field.price"]
    fields.rows(PAGE, BASE)
    fields.rows(LexborHTMLParser(""), BASE)
    assert fields.unmatched() == ["field.price"]


@pytest.mark.parametrize(
    ("selector", "reason"),
    [
        (" ", "empty"),
        ("div >", "CSS"),
        ("a[href=/x]", "CSS"),
        ("a::txt", "CSS"),
        ("a:nonsense", "CSS"),
        ("//a[", "XPath"),
        ("///a", "XPath"),
        ("count()", "XPath"),
        ("//a[ends-with(@href, 'x')]", "no function ends-with"),
    ],
)
def test_an_invalid_selector_is_refused_with_its_reason(selector, reason):
    with pytest.raises(ValueError, match=reason):
        check_selector(selector)


@quick
@given(
    st.lists(st.sampled_from([*"a./*@[]()>+~,'1 \n|", "::text", "::attr(href)", "count(", "//"]), max_size=5)
)
def test_a_selector_is_refused_in_one_line_or_works(pieces):
    selector = "".join(pieces)
    try:
        check_selector(selector)
    except ValueError as error:
        assert "\n" not in str(error)
    else:
        for each in (None, "tr", selector):
            assert all(isinstance(row["x"], str) for row in Fields({"x": selector}, each).rows(PAGE, BASE))


@quick
@given(st.lists(st.text("ab<>&'é日", min_size=1)))
def test_each_gives_one_row_per_match_in_order(texts):
    page = LexborHTMLParser("".join(f"<li><b>{escape(text)}</b></li>" for text in texts))
    assert Fields({"x": "."}, "li").rows(page, BASE) == [{"x": text} for text in texts]


def test_a_page_too_deep_for_selectors_is_refused_and_not_cut_short(scrapy, serve):
    site = serve({f"/{depth}": "<div>" * depth + "<h2>Wren</h2>" for depth in (2000, 2100)})
    shape = {"columns": "url,error", "field.name": "h2"}
    result = scrapy.crawl("linkspider", seeds=f"{site.url}/2000 {site.url}/2100", **shape)
    assert result.row("/2000")["name"] == "Wren"
    assert "nested over 2,048 levels" in result.row("/2100")["error"]
    advice = scrapy.run("suggest", f"{site.url}/2100", "-a", "delay=0")
    assert (advice.status, advice.stderr.splitlines()[-1][:28]) == (1, "error: The page is too large")
