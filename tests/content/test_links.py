import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.content.document import Document
from crawler_project.content.links import RENDERED
from crawler_project.urls.keys import page_key
from tests.pages import URL, document, snapshot


def links(html="", **headers):
    return [url.removeprefix(URL) for url in Document(snapshot(html, **headers)).links().plain]


@pytest.mark.parametrize(
    ("attributes", "is_followed"),
    [
        ({"rel": "next"}, True),
        ({"rel": "Prev prefetch", "type": "text/html"}, True),
        ({"rel": "alternate", "hreflang": "de"}, True),
        ({"rel": "alternate", "hreflang": "de", "type": "application/rss+xml"}, False),
        ({"rel": "alternate", "type": "application/json+oembed"}, False),
        ({"rel": "alternate", "media": "print"}, False),
        ({"rel": "next", "type": "application/json"}, False),
        ({"rel": "next nofollow"}, False),
        ({"title": "a, <b>; rel=next", "rel": "shortlink"}, False),
        *(({"rel": rel}, False) for rel in ("https://api.w.org/", "canonical", "preload", "edit", "search")),
    ],
)
def test_the_head_and_the_link_header_lead_only_where_a_reader_would_go(attributes, is_followed):
    pairs = [f'{name}="{value}"' for name, value in attributes.items()]
    assert links(f"<link href=b {' '.join(pairs)}>") == ["b"] * is_followed
    assert links(Link=f"<b>; {'; '.join(pairs)}") == ["b"] * is_followed


@pytest.mark.parametrize(
    ("headers", "found"),
    [
        ({"Refresh": "0; url=b"}, ["b"]),
        ({"Refresh": "5;URL='b?c=1'"}, ["b?c=1"]),
        ({"Refresh": "30"}, []),
        ({"Refresh": "0; url=é".encode().decode("latin-1")}, ["%C3%A9"]),
        ({"Link": "<s.css>;rel=preload, <b,c> ; REL = next,<d>;rel=last"}, ["b,c", "d"]),
    ],
)
def test_a_header_leads_on_from_the_url_and_not_from_the_base(headers, found):
    assert links("<base href=/elsewhere/>", **headers) == found


@given(st.text('<>;,="\\ relnxt0ué#'))
def test_any_header_gives_only_web_urls(value):
    page = Document(snapshot("", Link=value, Refresh=value))
    assert all(url.startswith("http://") and url.isascii() for url in page.links().plain)


@pytest.mark.parametrize(
    "html",
    [
        "<body><noscript><a href=b>Next</a></noscript>",
        "<body><noscript>Without JavaScript, go <a href=b>here</a></noscript>",
        "<head><noscript><meta http-equiv=refresh content='0;b'></noscript></head>",
        "<body><x-a><template shadowrootmode=open><a href=b>Next</a></template></x-a>",
        "<main><template id=B:0></template></main><div hidden id=S:0><a href=b>Next</a></div>",
    ],
)
def test_links_sent_out_of_sight_are_found(html):
    assert links(html) == ["b"]


def test_routes_are_pages_only_once_scripts_have_run():
    hrefs = ["#/b", "#!/c d", "e#!f", "#/", "#!", "#!/", "#top", "#top#/g"]
    html = "".join(f'<a href="{href}"></a>' for href in hrefs) + "<a href=#/wipe data-confirm=Sure>"
    assert links(html) == ["", "e"]
    assert links(html + RENDERED) == ["#/b", "#!/c%20d", "e#!f", ""]
    assert document(html + RENDERED).links().acting == [URL + "#/wipe"]
    assert page_key(URL + "?utm_source=x#/b?c") == URL + "#/b?c"
