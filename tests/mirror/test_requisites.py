from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.content.links import RENDERED
from crawler_project.mirror.references import Role, rewrite
from crawler_project.mirror.requisites import page_references, script_references, stylesheet_references

URL = "http://a.test/d/page"


def saved(url):
    """Everything under /s is saved, as X."""
    return "X" if url.startswith("http://a.test/s") else None


def rewritten(read, text):
    return rewrite(text.encode(), read(text.encode(), URL, "utf-8"), saved).decode()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('<a href="/s">', '<a href="X">'),
        ("<A\nHREF = '../s#top' class=x>", "<A\nHREF = 'X#top' class=x>"),
        ("<a href=/s>", "<a href=X>"),
        ('<a href="/s" href="/s2">', '<a href="X" href="/s2">'),
        ('<a title="a > b" href="//a.test/s">', '<a title="a > b" href="X">'),
        ('<a href="gone?a=1&amp;b=2&copy=3#f">', '<a href="http://a.test/d/gone?a=1&amp;b=2&amp;copy=3#f">'),
        ("<a href='it&#39;s'>", "<a href='http://a.test/d/it%27s'>"),
        ('<form action="/s">', '<form action="X">'),
        (
            '<base href="/s/" target=_top><a href="#f"><img src=i>',
            '<base  target=_top><a href="X#f"><img src=X>',
        ),
        ('<img srcset="/s,1.png 1x,/s2 2x, /n">', '<img srcset="X 1x,X 2x, http://a.test/n">'),
        (
            '<video poster="/s"><source src="/s"><track src=/s>',
            '<video poster="X"><source src="X"><track src=X>',
        ),
        ('<svg><use xlink:href="/s.svg#i"/></svg>', '<svg><use xlink:href="X#i"/></svg>'),
        ('<p id=a style="background:url(/s)">', '<p id=a style="background:url(X)">'),
        ('<p style = "b:url(&quot;/s&quot;)">', '<p style = "b:url(&quot;X&quot;)">'),
        ('<td background="/s">', '<td background="X">'),
        ("<style>@import '/s';</style>", "<style>@import 'X';</style>"),
        (
            "<meta http-equiv=Refresh content=\"0;URL='/s'\">",
            "<meta http-equiv=Refresh content=\"0;URL='X'\">",
        ),
        ('<script src="/s" integrity="sha" crossorigin></script>', '<script src="X"  ></script>'),
        ('<script type=module>import "/s.js"</script>', '<script type=module>import "./X"</script>'),
        ("<meta http-equiv=content-security-policy content=x>", "<meta  content=x>"),
        (
            '<a class="x" href="?q=1#f" id="y"><A HREF="/s">',
            '<a class="x" href="http://a.test/d/page?q=1#f" id="y"><A HREF="X">',
        ),
        (
            "<iframe srcdoc=\"&lt;img src=&quot;/s&quot;&gt;<a href='/n?a&amp;amp;b'>\"></iframe>",
            "<iframe srcdoc=\"&lt;img src=&quot;X&quot;&gt;<a href='http://a.test/n?a&amp;b'>\"></iframe>",
        ),
        (
            f'<a href="/s#/r"><a href="#/n"><a href="#f">{RENDERED}',
            f'<a href="X#/r"><a href="http://a.test/d/page#/n"><a href="#f">{RENDERED}',
        ),
        ("a < b <!--> <noscript><img src=/s>", "a < b <!--> <noscript><img src=X>"),
    ],
)
def test_only_the_urls_of_a_page_change(before, after):
    assert rewritten(page_references, before) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('<img data-src="/s">', '<img src="X" data-src="X">'),
        ('<img src="/tiny.jpg" data-lazy-src="/s">', '<img  src="X" data-lazy-src="X">'),
        ('<img src="data:," data-kiwi="/s.jpg?w=9">', '<img  src="X" data-kiwi="X">'),
        ("<img src=/blank.png file=/s.webp>", '<img  src="X" file=X>'),
        (
            '<img data-original="/n.png">',
            '<img src="http://a.test/n.png" data-original="http://a.test/n.png">',
        ),
        (
            '<img srcset="data:," data-srcset="/n 1x, /s 2x">',
            '<img src="X"  data-srcset="http://a.test/n 1x, X 2x">',
        ),
        ('<source srcset="blank.gif" data-srcset="/s">', '<source  data-srcset="X">'),
        ('<img src="/s.jpg" data-zoom="/n.jpg">', '<img src="X" data-zoom="http://a.test/n.jpg">'),
        ('<iframe data-src="/s"></iframe>', '<iframe src="X" data-src="X"></iframe>'),
        (
            '<div class="a" data-bg="/s.JPG"><p data-b="url(/s)">',
            '<div class="a" data-bg="X"><p data-b="url(X)">',
        ),
    ],
)
def test_a_lazy_image_is_saved_and_needs_no_script(before, after):
    assert rewritten(page_references, before) == after


@pytest.mark.parametrize(
    ("form", "needs_server"),
    [
        ("<form action=/><input name=s>", True),
        ("<form>", True),
        ("<form method=POST action=send.html>", True),
        ("<form action=../search.html>", False),
        ("<form method=dialog>", False),
        ("<form onsubmit='return add()'>", False),
    ],
)
def test_a_form_needs_the_server_unless_a_script_may_answer_it(form, needs_server):
    assert (
        Role.FORM in [found.role for found in page_references(form.encode(), URL, "utf-8")]
    ) == needs_server


@pytest.mark.parametrize(
    "page",
    [
        '<a href="#top"><a href=""><img src=""><a href>',
        '<a href="mailto:a@b.test"><a href="javascript:go()"><img src="data:image/png;base64,AA==">',
        '<a href="https://B.test">',
        '<script src="https://b.test/x.js" integrity="sha" crossorigin></script>',
        '<!-- <a href="/s"> -->',
        '<img data-image-type="image/png" data-images="/s.png,/s2.png">',
        '<img alt="/s.png" data-permalink="/s/" data-src="/s{width}.png" :src="s.png"><li data-name="s.png">',
        "<script>write('<a href=\"/s\">')</script>",
        '<textarea><img src="/s"></textarea>',
        "<div title='<a href=\"/s\">'>",
        '<p style="fill:url(#shade)">',
    ],
)
def test_what_names_no_saved_file_stays(page):
    assert rewritten(page_references, page) == page


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a{b:URL( /s )}", "a{b:URL( X )}"),
        ('@import /* c */ "/s" print;@import url("/s");', '@import /* c */ "X" print;@import url("X");'),
        ("@font-face{src:url('/s.eot?#iefix') format('/s')}", "@font-face{src:url('X#iefix') format('/s')}"),
        (r"a{b:url(/\73 \(1\))}", "a{b:url(X)}"),
        ('a{b:url("n (1).png")}', 'a{b:url("http://a.test/d/n%20%281%29.png")}'),
        (
            'a{b:image-set("/s" type("/s"),url("/s") 2x,"/s" 3x);c:"/s"}',
            'a{b:image-set("X" type("/s"),url("X") 2x,"X" 3x);c:"/s"}',
        ),
        ('/* url(/s) */a{content:"url(/s)"}', '/* url(/s) */a{content:"url(/s)"}'),
        ("@namespace x url(http://a.test/s);", "@namespace x url(http://a.test/s);"),
    ],
)
def test_only_the_urls_of_a_stylesheet_change(before, after):
    assert rewritten(stylesheet_references, before) == after


def test_a_script_s_imports_change_but_not_its_packages():
    script = 'import a from"/s.js";import("../s.mjs");import b from "b.js";go("/s.js")'
    assert rewritten(script_references, script) == (
        'import a from"./X";import("./X");import b from "b.js";go("/s.js")'
    )


@pytest.mark.parametrize(
    ("page", "role"),
    [
        (b"<link rel='shortcut icon' href=x>", Role.REQUISITE),
        (b"<link rel=modulepreload href=x>", Role.REQUISITE),
        (b"<link rel=canonical href=x>", Role.LINK),
        (b'<link rel="search" href="x" />', Role.RELATED),
        (b'<link rel="alternate stylesheet" href="x">', Role.REQUISITE),
        (b'<link rel="next" href="x" />', Role.LINK),
        (b"<iframe src=x></iframe>", Role.FRAME),
    ],
)
def test_a_reference_has_the_role_of_its_element(page, role):
    assert [found.role for found in page_references(page, URL, "utf-8")] == [role]


PIECES = st.sampled_from(
    b"<a |<img |<base |<style>|</style>|<script |<meta |<!--|-->|>|href=|src=|srcset=|style=|integrity="
    b"|data-src=|data-srcset=|data-x=|.png|<iframe srcdoc=|&lt;|<form |crossorigin"
    b"|\"|'|/s|url(|)|@import|image-set(|/*|*/|\\|#|&|&quot;| |,|\xff|\0|http-equiv=refresh content=0;".split(
        b"|"
    )
)


@given(st.lists(PIECES, max_size=40).map(b"".join), st.sampled_from([page_references, stylesheet_references]))
def test_references_in_any_bytes_are_in_order_and_apart(source, read):
    edges = [0, *(edge for found in read(source, URL, "utf-8") for edge in found[:2]), len(source)]
    assert all(first <= second for first, second in pairwise(edges))


@given(
    st.text(st.characters(codec="utf-8"), min_size=1),
    st.sampled_from(["<img src={}>", "<p style='a:url({})'>"]),
)
def test_no_file_name_breaks_out_of_its_place(name, template):
    source = template.format("/s").encode()
    result = rewrite(source, page_references(source, URL, "utf-8"), lambda url: "f" + name)
    (found,) = page_references(result, URL, "utf-8")
    assert result[: found.start] + b"/s" + result[found.end :] == source
