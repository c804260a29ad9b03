from unittest.mock import patch

import pytest
from cachetools import TTLCache
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.content.robots import RobotsTxt, directives, product_token, retry_after


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("User-agent: *\rDisallow: /x", False),
        ("User-agent: OUR_BOT/2.0\nDisallow: /x\nUser-agent: *\nAllow: /", False),
        ("User-agent: our\nDisallow:\n\nUser-agent: *\nDisallow: /", False),
        ("User-agent: our_bot\nDisallow:\n\nUser-agent: *\nDisallow: /", True),
        ("User-agent: our_bot\nSitemap: /s\nUser-agent: other\nDisallow: /", False),
        ("User-agent: our_bot\nDisallow: /\nUser-agent: our_bot\nAllow: /x # merged", True),
        ("User-agent: *\nDisallow: /*.html$\nAllow: /", False),
        ("Disallow: /", True),
    ],
)
def test_the_group_is_chosen_by_the_whole_product_token(text, allowed):
    assert RobotsTxt(text.encode(), "our_bot").allows("http://site.test/x.html") == allowed


def test_the_delay_is_the_longer_of_crawl_delay_and_request_rate():
    text = (
        b"User-agent: other\nCrawl-delay: 99\nDisallow:\nUser-agent: *\nCrawl-delay: 2.5\nRequest-rate: 6/1m"
    )
    assert RobotsTxt(text, "our_bot").delay == 10


@pytest.mark.parametrize(
    ("text", "delay"),
    [
        ("User-agent: *\nCrawl-delay: 5\n\nUser-agent: Googlebot\nCrawl-delay: 1", 5),
        ("User-agent: *\nCrawl-delay: 1\nUser-agent: AhrefsBot\nCrawl-delay: 600", 1),
        ("User-agent: other\nCrawl-delay: 9\nUser-agent: *\nDisallow: /x", 0),
        ("User-agent: our_bot\nUser-agent: other\nDisallow: /x\nCrawl-delay: 3", 3),
    ],
)
def test_a_delay_is_for_the_agents_just_above_it(text, delay):
    assert RobotsTxt(text.encode(), "our_bot").delay == delay


@given(st.binary())
def test_junk_before_a_group_does_not_hide_it(junk):
    assert not RobotsTxt(junk + b"\nUser-agent: our_bot\nDisallow: /", "our_bot").allows("http://site.test/x")


@pytest.mark.parametrize("agent", ["Our_Bot/1.0 (+https://a.test)", "Mozilla/5.0 (compatible; our_bot/2)"])
def test_product_token(agent):
    assert product_token(agent) == "our_bot"


@pytest.mark.parametrize(
    ("value", "asked"),
    [
        ("NONE", True),
        ("max-snippet: 20, nofollow", True),
        ("our_bot: noindex, nofollow", True),
        ("other: noindex, nofollow", False),
        ("max-image-preview:none", False),
    ],
)
def test_directives(value, asked):
    assert ("nofollow" in directives([value], "our_bot")) == asked


@pytest.mark.parametrize(
    ("value", "date", "seconds"),
    [
        (" 120", "", 120),
        ("Thu, 01 Jan 1970 00:01:00 GMT", "", 50),
        ("Thu, 01 Jan 2026 00:01:00 GMT", "Thu, 01 Jan 2026 00:00:30 GMT", 30),
        ("soon", "", None),
    ],
)
def test_retry_after(value, date, seconds):
    assert retry_after(value, date, now=10) == seconds


_PATHS = st.lists(
    st.sampled_from(["/", "a", "b", "in", "index.html", "*", "$", "%61", "?", "é", "."]), max_size=5
)


@given(st.lists(st.tuples(st.sampled_from(["Allow", "Disallow"]), _PATHS), max_size=8), _PATHS)
def test_the_answer_is_the_same_when_there_is_no_room_to_keep_the_rules_parsed(rules, path):
    lines = ["User-agent: *", *(f"{name}: /{''.join(parts)}" for name, parts in rules)]
    robots_txt, url = RobotsTxt("\n".join(lines).encode(), "bot"), "http://site.test/" + "".join(path)
    with_room = robots_txt.allows(url)
    with patch("crawler_project.content.robots._parsed", TTLCache(0, 1)):
        assert robots_txt.allows(url) == with_room
