import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.audit.links import LinkRole, all_links, what_is_wrong
from tests.pages import document


@pytest.mark.parametrize(
    "href",
    [
        "htp://a.test/",
        "htps://a.test",
        "hhttp://a.test",
        "ttps://a.test",
        "http//a.test",
        "https;//a.test",
        "http://",
        "http://a b/",
        "http://a.test:port/",
        "file:///home/ada/a.html",
        r"C:\site\a.html",
    ],
)
def test_a_slip_is_malformed(href):
    assert [link.role for link in all_links(document(f'<a href="{href}">x</a>'))] == [LinkRole.MALFORMED]


@pytest.mark.parametrize(
    "href",
    [
        "mailto:a@b.test",
        "tel:+61",
        "javascript:void(0)",
        "ftp://a.test/",
        "data:,x",
        "slack://open",
        "rtsp://a",
    ],
)
def test_other_schemes_are_left_alone(href):
    assert all_links(document(f'<a href="{href}">x</a>')) == []


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<a href="b#c" rel="NoFollow"> Two\n words </a>', [("b", "c", "Two words", "nofollow", "link")]),
        ('<a href="b"><img alt="Logo"></a>', [("b", "", "Logo", "", "link")]),
        (
            '<img srcset="s.png 1x, l.png 2x" alt="M">',
            [("s.png", "", "M", "", "file"), ("l.png", "", "M", "", "file")],
        ),
        ('<link rel="apple-touch-icon" href="i">', [("i", "", "", "apple-touch-icon", "file")]),
        ('<link rel="next" href="2">', [("2", "", "", "next", "related")]),
        ('<object data="d.svg"></object>', [("d.svg", "", "", "", "file")]),
        ('<iframe src="f" title="Map"></iframe>', [("f", "", "Map", "", "frame")]),
        ('<form action="find"><input name="q"></form>', [("find", "", "", "", "form")]),
        ('<form action="x" method="POST"><input name="q"></form><form action="y"><button></form>', []),
        ('<link rel="preconnect" href="//cdn.test"><link rel="https://api.w.org/" href="api">', []),
    ],
)
def test_each_kind_of_link_is_read_with_its_text_and_role(markup, expected):
    found = all_links(document(markup))
    assert [(link.url.removeprefix("http://site.test/a/"), *link[1:]) for link in found] == expected


def test_a_password_in_a_malformed_link_is_not_repeated():
    assert all_links(document('<a href="htp://ada:secret@a.test/">x</a>'))[0].url == "htp://a.test/"


@given(
    st.lists(st.sampled_from(["http", "htp", ":", "/", "\\", "#", "?", "[", "@", " ", "a", "é", "%", "."]))
)
def test_any_href_gives_a_web_url_or_a_reason_why_not(parts):
    for link in all_links(document(f'<a href="{"".join(parts)}">x</a>')):
        assert what_is_wrong(link.url) if link.role is LinkRole.MALFORMED else link.url.startswith("http")
