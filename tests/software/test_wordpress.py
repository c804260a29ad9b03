import re

import pytest

# WordPress caches the text of its privacy guide in wp_postmeta, for whoever first reads it.
STATE = """checksum table wp_posts, wp_terms, wp_term_relationships, wp_comments, wp_users;
    select * from wp_postmeta where meta_key != '_wp_suggested_privacy_policy_content';
    select option_value from wp_options where option_name in ('active_plugins', 'stylesheet')"""


def test_the_admins_crawl_reads_private_posts_and_changes_nothing(scrapy, wordpress):
    before = wordpress.sql(STATE)
    result = scrapy.crawl(
        "linkspider", seed=wordpress.url, nofollow="ignore", max_pages=150, **wordpress.login
    )
    assert result.status == 0
    assert len({found for row in result.rows for found in re.findall(r"SECRET\d", row["text"])}) == 5
    assert not [row for row in result.rows if "/wp-admin/" in row["url"]]
    assert wordpress.sql(STATE) == before


@pytest.mark.parametrize("start", ["edit.php", "edit-comments.php"])
def test_a_crawl_of_the_admin_area_changes_nothing(scrapy, wordpress, start):
    # The dashboard makes an empty draft for whoever first looks at it.
    scrapy.crawl("linkspider", seed=wordpress.url + "/wp-admin/", max_pages=1, out=None, **wordpress.login)
    before = wordpress.sql(STATE)
    seed = f"{wordpress.url}/wp-admin/{start}"
    result = scrapy.crawl("linkspider", seed=seed, scope="folder", max_pages=100, **wordpress.login)
    assert (result.status, len(result.rows)) == (0, 100)
    assert wordpress.sql(STATE) == before


def test_a_recrawl_finds_exactly_the_posts_that_were_edited_or_deleted(scrapy, wordpress):
    arguments = {"seed": wordpress.url + "/wp-sitemap.xml", "allow": r"/post-1\d\d/"}
    scrapy.crawl("sitemapspider", **arguments, out=None)
    wordpress.sql(
        "update wp_posts set post_content = replace(post_content, 'Price:', 'Now only')"
        " where post_name in ('post-110', 'post-133', 'post-199');"
        "update wp_posts set post_status = 'trash' where post_name = 'post-198'"
    )
    scrapy.crawl("sitemapspider", **arguments, out=None)
    rows = scrapy.wait(scrapy.start("report", "--table", "changes", "-O", "c.csv"), "c.csv").rows
    assert {row["url"].removeprefix(wordpress.url): row["change"] for row in rows} == {
        **dict.fromkeys(["/post-110/", "/post-133/", "/post-199/"], "changed"),
        "/post-198/": "gone",
    }
