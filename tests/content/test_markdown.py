import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.markdown import to_markdown
from tests.pages import URL, document


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        ("<a href='../b c#d' title=t>x</a>", "[x](http://site.test/b%20c#d)"),
        ("<a href=#top>x</a>", "[x](http://site.test/a/#top)"),
        ("<a href=//me:secret@other.test/>x</a>", "[x](http://other.test/)"),
        ("<a href=mailto:me@site.test>x</a>", "[x](mailto:me@site.test)"),
        ("<a href=javascript:go()>x</a> <a href=file:///etc/passwd>y</a> <a href=z></a>", "x y"),
        ("<code><a href=f>f()</a></code>", "[`f()`](http://site.test/a/f)"),
        ("<code>f(<a href=x><code>x</code></a>)</code>", "`f(`[`x`](http://site.test/a/x)`)`"),
        ("<a href=card><h2>Mug</h2><p>Blue</p></a>", "## [Mug](http://site.test/a/card)\n\nBlue"),
        ("<img src='data:image/gif,x' data-src=i.png alt=Map>", "![Map](http://site.test/a/i.png)"),
        ("a<img src=pixel width=1><img src='data:image/gif,x'>", "a"),
        ("<button>Save</button><button>Cancel</button>", "Save Cancel"),
    ],
)
def test_links_and_images_are_absolute_and_lead_somewhere(source, markdown):
    assert to_markdown(source, URL) == markdown


def test_an_exponent_is_marked_and_a_footnote_is_a_link():
    assert to_markdown("2<sup>48</sup><sup><a href=#n>1</a></sup>", URL) == f"2^48^[1]({URL}#n)"


def test_links_follow_the_base_of_the_page():
    assert document("<base href=/b/><p><a href=x>Wren</a>").markdown == "[Wren](http://site.test/b/x)"


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        ("<pre><code class=language-js>a\n  b</code></pre>", "```js\na\n  b\n```"),
        ("<div class=highlight-python><div class=highlight><pre>a</pre></div></div>", "```python\na\n```"),
        ("<pre>```\n<a href=x>a</a></pre>", "````\n```\na\n````"),
    ],
)
def test_code_is_fenced_with_its_language(source, markdown):
    assert to_markdown(source, URL) == markdown


def test_values_stay_under_their_headings_when_cells_span():
    rows = "<tr><th>a<th>b<th>c<tr><td rowspan=2>1<td colspan=2>2|3<tr><td><p>4<p>5<td>6"
    assert to_markdown(f"<table>{rows}</table>", URL).splitlines() == [
        "| a | b | c |",
        "| --- | --- | --- |",
        "| 1 | 2\\|3 |  |",
        "|  | 4 5 | 6 |",
    ]


def test_huge_spans_do_not_make_a_huge_table():
    assert len(to_markdown("<table>" + "<tr><td colspan=999 rowspan=999>x" * 200, URL)) < 50_000


def test_a_table_that_lays_out_the_page_becomes_its_content():
    source = "<table><tr><td><h1>Bees</h1><td><table><tr><td>a<td>b</table><pre>x\n y</pre></table>"
    assert to_markdown(source, URL) == "# Bees\n\n| a | b |\n| --- | --- |\n\n```\nx\n y\n```"


def test_lists_side_by_side_stay_lists():
    assert to_markdown("<table><tr><td><ul><li>a<li>b</ul><td><p>c</table>", URL) == "- a\n- b\n\nc"


SYNTAX = [*"#*_-+=|`~[]()<>!\\&:. \n", "1.", "```", "---", "<b>", "&amp;", "](x)", "    ", "a"]
PLACES = [
    "<p>{}</p>",
    "<h2>{}</h2>",
    "<ul><li>{}</li></ul>",
    "<blockquote><p>{}</p></blockquote>",
    '<p><a href="http://site.test/">{}</a></p>',
    "<p><code>{}</code></p>",
    "<pre><code>{}</code></pre>",
    "<table><thead><tr><th>a</th><th>b</th></tr></thead><tbody><tr><td>{}</td><td>c</td></tr></tbody></table>",
]


@given(st.sampled_from(PLACES), st.lists(st.sampled_from(SYNTAX), max_size=8).map("".join).filter(str.strip))
def test_the_text_of_a_page_cannot_change_the_structure(place, text):
    def shape(source):
        body = LexborHTMLParser(source).body
        return [node.tag for node in body.traverse()], "".join(body.text().split())

    source = place.format(html.escape(text)) + "<p>end</p>"
    assert shape(MarkdownIt().enable(["table", "strikethrough"]).render(to_markdown(source, URL))) == shape(
        source
    )
