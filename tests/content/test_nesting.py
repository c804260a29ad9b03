from dataclasses import replace

import pytest

from crawler_project.content.document import Document, TooLarge
from crawler_project.content.nesting import why_not_to_parse
from crawler_project.content.sitemap_places import declared_sitemaps
from tests.pages import URL, snapshot


def lines(template, count):
    return "".join(template.format(n) for n in range(count)).encode()


@pytest.mark.parametrize(
    "tag", ["b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"]
)
def test_each_formatting_element_counts_in_either_case(tag):
    assert all(why_not_to_parse(lines(f"<p><{name} id={{}}>text", 3000)) for name in (tag, tag.upper()))


@pytest.mark.parametrize(
    ("source", "is_refused"),
    [
        (lines("<p><font color=#{:06x}>text\n", 6000), True),
        (lines("<div><B id={}>text</div>", 2000), True),
        (b"<p>" + lines("<i id={}>", 300) + b"<p>text" * 20_000, True),
        (lines("<p><font color=#{:06x}>text\n", 300), False),
        (lines("<p><font color=red>text {}\n", 20_000), False),
        (lines("<p><font color=#{:06x}>text</font>\n", 20_000), False),
        (lines("<tr><td><p><font color=#{:06x}>text\n", 20_000), False),
    ],
    ids=["fonts", "blocks", "carried along", "few", "all alike", "closed", "in cells"],
)
def test_only_formatting_that_the_parser_would_multiply_is_refused(source, is_refused):
    assert ("formatting elements" in (why_not_to_parse(source) or "")) == is_refused


@pytest.mark.parametrize(
    ("written", "declared"),
    [
        ("utf-8", "utf-8"),
        ("utf-16-be", "utf-16-be"),
        ("utf-16", "utf-8"),
        ("utf-16", ""),
        ("cp1252", "cp1252"),
    ],
)
def test_the_checks_hold_in_any_encoding(written, declared):
    def page(count):
        source = "<link rel=sitemap href=map.xml>" + lines("<p><font color=#{:06x}>text", count).decode()
        return replace(snapshot(source.encode(written)), encoding=declared)

    with pytest.raises(TooLarge, match="formatting elements"):
        Document(page(1500))
    assert declared_sitemaps(Document(page(10))) == [URL + "map.xml"]
