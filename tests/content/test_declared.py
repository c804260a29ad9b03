import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.content.columns import COLUMNS
from crawler_project.content.declared import iso_date
from crawler_project.content.document import Document
from tests.pages import snapshot


def read(column, source, **headers):
    return COLUMNS[column].read(Document(snapshot(source, **headers)))


def script(data):
    return f"<script type=application/ld+json>{data if isinstance(data, str) else json.dumps(data)}</script>"


GRAPH = {
    "@graph": [
        {"@type": "Comment", "author": "Reader", "datePublished": "2025-05-05"},
        {"@type": "Article", "author": [{"@id": "#ann"}, "Bo &amp; Co"], "datePublished": "2024-03-04"},
        {"@type": "Person", "@id": "#ann", "name": "Ann Lee"},
    ]
}
COMMENT = "<div class=comment><b itemprop=author>Reader</b><time pubdate datetime=2025-05-05></time></div>"


@pytest.mark.parametrize(
    ("column", "source", "value"),
    [
        ("h1", "<h1><img src=logo></h1><h1>Grey<br>heron<script>x</script></h1><h1>Other</h1>", "Grey heron"),
        ("lang", "<html lang=' en_AU '><meta property=og:locale content=fr_FR>", "en-AU"),
        ("lang", "<meta http-equiv=Content-Language content='de, en'>", "de"),
        ("canonical", "<base href=/b/><link rel=Canonical href=x#top>", "http://site.test/b/x"),
        ("author", script(GRAPH) + "<meta name=author content=Site>", "Ann Lee; Bo & Co"),
        (
            "author",
            "<meta name=citation_author content='Lee, A'><meta name=citation_author content=Bo>",
            "Lee, A; Bo",
        ),
        ("author", "<meta property=article:author content=https://x.test/ann><a rel=author>Ann</a>", "Ann"),
        ("author", f"<p itemprop=author>By <b itemprop=name>Ann</b></p>{COMMENT}", "Ann"),
        ("author", "<a rel=author>Ann</a><a rel=author>Bo</a>", ""),
        ("published", script(GRAPH), "2024-03-04"),
        ("published", "<meta name=date content=soon><meta name=DC.date content=2024/3/4>", "2024-03-04"),
        ("published", f"<time class=published datetime=2024-03-04>Monday</time>{COMMENT}", "2024-03-04"),
        ("published", "<time pubdate datetime=2024-03-04></time><time pubdate datetime=2024-03-05>", ""),
        (
            "json_ld",
            script('//<![CDATA[\n{"a": "é\n  b"}\n//]]>') + script("{") + script([1]),
            '[{"a": "é   b"}, 1]',
        ),
        ("words", "<nav>Home</nav><p>Don't count 東京 — twice", 5),
    ],
)
def test_a_column_holds_what_the_page_declares(column, source, value):
    assert read(column, source) == value


def test_headers_speak_for_a_page_that_does_not():
    assert read("lang", "<p>", Content_Language="mi") == "mi"
    assert read("canonical", "<p>", Link='</x>; rel=next, </y>; rel="canonical"') == "http://site.test/y"


@pytest.mark.parametrize(
    ("written", "iso"),
    [
        ("2024-03-04T05:06:07.890Z", "2024-03-04T05:06:07+00:00"),
        ("2024-03-04 05:06:07 +1000", "2024-03-04T05:06:07+10:00"),
        ("Mon, 04 Mar 2024 05:06:07 GMT", "2024-03-04T05:06:07+00:00"),
        ("March 4th, 2024", "2024-03-04"),
        ("4 March 2024", "2024-03-04"),
        ("20240304", "2024-03-04"),
        ("2024/3", "2024-03"),
        ("03/04/2024", ""),
        ("2024-02-30", ""),
        ("0001-01-01T00:00:00", ""),
    ],
)
def test_dates_become_iso_8601_or_nothing(written, iso):
    assert iso_date(written) == iso


@given(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)))
def test_an_iso_time_comes_back_to_the_second(moment):
    assert iso_date(moment.isoformat()) == moment.isoformat(timespec="seconds")


KEYS = st.sampled_from(["@graph", "@id", "@type", "author", "name", "mainEntity", "datePublished"])
JSON = st.recursive(
    st.none() | st.integers(0, 9999) | st.text("a2 -:", max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=10,
)


@given(JSON)
def test_json_ld_of_any_shape_gives_text(data):
    source = script(json.dumps(data))
    assert all(isinstance(read(column, source), str) for column in ("author", "published", "json_ld"))


@pytest.mark.parametrize("depth", [300, 1000, 1020, 5000])
def test_json_ld_that_is_nested_too_deeply_is_passed_over(depth):
    nested = "[" * depth + "]" * depth
    source = script(f'{{"@id": {nested}, "name": "x"}}') + script({"author": "Ann Lee"})
    assert (read("json_ld", source), read("author", source)) == ('[{"author": "Ann Lee"}]', "Ann Lee")
