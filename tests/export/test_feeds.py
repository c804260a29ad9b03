import gzip
import json
from datetime import UTC, datetime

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
        site.routes["/"] = page(title="Changed")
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


@pytest.mark.parametrize("out", ["out.csv", "out.jsonl"])
def test_appending_adds_only_the_rows_that_the_file_lacks(scrapy, site, out):
    scrapy.crawl("linkspider", seeds=f"{site.url}/0 {site.url}/4 {site.url}/gone", out=out)
    result = scrapy.crawl("linkspider", seeds=f"{site.url} {site.url}/gone", out=out)
    assert result.paths == ["/", "/0", "/1", "/2", "/3", "/4", "/5", "/gone"]
    assert "already held 3 of the rows" in result.stderr
    again = scrapy.wait(scrapy.start("extract", "-o", out), out)
    assert (again.rows, "Wrote 0 rows" in again.stderr) == (result.rows, True)


@pytest.mark.parametrize(("out", "columns"), [("out.csv", None), ("out.jsonl", "url,text")])
def test_a_clock_on_the_page_adds_no_row(scrapy, serve, out, columns):
    def route(hit):
        footer = f"{datetime.now(UTC):%a %d %b %Y %H:%M:%S.%f}. Generated in 0.0{len(site.log)} s"
        return page("/wren", text=f"{prices.get(hit.path, 'Home')}<p>{footer}")

    site, prices = serve(route), {"/wren": "Costs 11"}
    scrapy.crawl("linkspider", seed=site.url, out=out, columns=columns)
    prices["/wren"] = "Costs 12"
    result = scrapy.crawl("linkspider", seed=site.url, out=out, columns=columns)
    assert result.paths == ["/", "/wren", "/wren"]
    assert "0 new, 1 changed, 0 gone, 1 same" in result.stderr


@pytest.mark.parametrize("shape", [{"field.depth": "td", "field.text": "p"}, {"table": "table"}])
def test_appending_sets_aside_no_value_that_was_asked_for_whatever_its_name(scrapy, serve, shape):
    site = serve({})
    for depth in (1, 2):
        site.routes["/"] = f"<p>Creek<table><tr><th>depth<tr><td>{depth}</table>"
        rows = scrapy.crawl("linkspider", seed=site.url, **shape).rows
    assert [row["depth"] for row in rows] == ["1", "2"]
    scrapy.write("first.jsonl", json.dumps(rows[0]))
    assert scrapy.wait(scrapy.start("extract", "-o", "first.jsonl"), "first.jsonl").rows == rows


@pytest.mark.parametrize("shape", [{"table": "auto"}, {"each": "tr:has(td)", "field.+/-": "td + td"}])
def test_rows_are_added_under_a_heading_that_looks_like_a_formula(scrapy, serve, shape):
    for team, points in ("wren", 3), ("owl", -2):
        site = serve({"/": f"<table><tr><th>Team<th>+/-<tr><td>{team}<td>{points}</table>"})
        result = scrapy.crawl("linkspider", seed=site.url, out="out.csv", **shape)
    assert (result.status, [row["'+/-"] for row in result.rows]) == (0, ["3", "-2"])


def test_equal_rows_of_one_crawl_are_all_kept(scrapy, serve):
    arguments = {"seed": serve({"/": "<li>a<li>a"}).url, "each": "li", "field.x": ".", "out": "out.csv"}
    assert [len(scrapy.crawl("linkspider", **arguments).rows) for _ in range(2)] == [2, 2]


@pytest.mark.parametrize("out", ["out.csv", "out.jsonl"])
def test_a_power_cut_that_leaves_the_file_ahead_of_the_store_doubles_no_row(scrapy, site, out):
    site.routes["/5"] = page(text="two<p>lines " * 20)
    arguments = {"seed": site.url, "out": out, "settings": {"JOBDIR": "job"}}
    scrapy.crawl("linkspider", max_pages=2, **arguments)
    behind = (scrapy.folder / "job/job.sqlite").read_bytes()
    whole = scrapy.crawl("linkspider", **arguments)
    scrapy.write("job/job.sqlite", behind)
    scrapy.write(out, (scrapy.folder / out).read_bytes()[:-200])
    assert scrapy.crawl("linkspider", **arguments).paths == whole.paths


def test_columns_of_plain_numbers_are_numeric_and_codes_stay_text(scrapy, serve):
    parquet = pytest.importorskip("pyarrow.parquet")
    site = serve({"/": "<title>1984</title><p><b>7</b><i>00042</i><u>3</u><p><b>1.5</b><i>17</i><u></u>"})
    fields = {"each": "p", "field.price": "b", "field.sku": "i", "field.year": "u", "columns": "title,status"}
    scrapy.crawl("linkspider", "-o", "out.parquet", seed=site.url, out="out.xlsx", **fields)
    expected = [["1984", 200, 7, "00042", 3], ["1984", 200, 1.5, "17", None]]
    table = parquet.read_table(scrapy.folder / "out.parquet")
    assert list(map(str, table.schema.types)) == ["string", "int64", "double", "string", "int64"]
    for rows in (table.to_pylist(), read_rows(scrapy.folder / "out.xlsx")):
        assert [list(row.values()) for row in rows] == expected


def test_a_full_disk_while_a_workbook_is_written_is_one_line(scrapy, site):
    result = scrapy.crawl("linkspider", "-O", "/dev/full:xlsx", seed=site.url, out=None)
    assert (result.status, "Traceback" in result.stderr) == (1, False)
    assert "No space left" in result.stderr


def test_a_workbook_that_a_crawl_wrote_can_be_the_seeds_of_another(scrapy, site):
    first = scrapy.crawl("linkspider", seed=site.url, out="out.xlsx")
    assert scrapy.crawl("linkspider", seeds="out.xlsx", max_depth=0).paths == first.paths
