import gzip
import json

import pytest

from tests.runner import read_rows
from tests.server import page

TITLES = ["=1+1", "@SUM(A1)", "-2+3", "-5", 'a "b", c; é', "<r>x</r>y"]


@pytest.fixture
def site(serve):
    pages = {f"/{n}": page(title=title.replace("<", "&lt;"), text="x\x01y") for n, title in enumerate(TITLES)}
    return serve(pages | {"/": page(*pages)})


def test_text_stays_text_in_every_format(scrapy, site):
    names = [f"out.{suffix}" for suffix in ("csv", "jsonl", "json", "xml", "xlsx")]
    scrapy.crawl("linkspider", *(word for name in names for word in ("-O", name)), seed=site.url, out=None)
    titles = {name: [row["title"] for row in read_rows(scrapy.folder / name)][1:] for name in names}
    assert titles.pop("out.csv") == ["'=1+1", "'@SUM(A1)", "'-2+3", *TITLES[3:]]
    assert list(titles.values()) == [TITLES] * 4
    assert (scrapy.folder / "out.csv").read_bytes().startswith(b"url,status,depth,title,description,text,")


def test_appending_keeps_one_header_and_capital_o_replaces(scrapy, site):
    for _ in range(2):
        result = scrapy.crawl("linkspider", seed=site.url, max_depth=0, out="out.csv")
    assert result.paths == ["/", "/"]
    scrapy.crawl("linkspider", "-O", "out.csv", seed=site.url, max_pages=1, deny="x", out=None)
    assert len(read_rows(scrapy.folder / "out.csv")) == 1


@pytest.mark.parametrize("name", ["old.csv", "old.json", "old.xml", "old.xlsx"])
def test_an_append_that_cannot_work_is_refused_before_any_request(scrapy, site, name):
    path = scrapy.write(name, "other,columns\n")
    result = scrapy.crawl("linkspider", "-o", name, seed=site.url, out=None)
    assert (result.status, site.log, path.read_text()) == (2, [], "other,columns\n")
    assert "-O" in result.stderr
    assert not list(scrapy.folder.glob(".scrapy/jobs/linkspider*"))


@pytest.mark.parametrize("name", ["old.csv", "old.json"])
def test_a_crawl_that_fetches_nothing_spares_the_old_file(scrapy, site, name):
    path = scrapy.write(name, "precious")
    result = scrapy.crawl("linkspider", "-O", name, seed=site.url + "/gone", out=None)
    assert (result.status, path.read_text()) == (1, "precious")


def test_rows_can_go_to_standard_output(scrapy, site):
    result = scrapy.crawl("linkspider", "-o", "-:jsonl", seed=site.url, out=None)
    assert len([json.loads(line) for line in result.stdout.splitlines()]) == 7


def test_stock_feed_options_keep_working(scrapy, site):
    feeds = {
        "%(name)s.csv": {"fields": {"title": "Name"}, "encoding": "utf-8-sig"},
        "rows.jsonl.gz": {
            "format": "jsonl",
            "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"],
        },
    }
    assert (
        scrapy.crawl(
            "linkspider", seed=site.url, max_depth=0, out=None, settings={"FEEDS": json.dumps(feeds)}
        ).status
        == 0
    )
    assert (scrapy.folder / "linkspider.csv").read_bytes() == b"\xef\xbb\xbfName\r\nPage\r\n"
    assert json.loads(gzip.decompress((scrapy.folder / "rows.jsonl.gz").read_bytes()))["title"] == "Page"
