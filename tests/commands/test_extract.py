from tests.server import page

PAGES = {f"/{n}": f"<title>T{n}</title><h1>Bird {n % 70}</h1>" for n in range(100)}


def extract(scrapy, *words, out="again.jsonl"):
    return scrapy.wait(scrapy.start("extract", *words, "-O", out), out)


def test_rows_are_made_again_without_a_request(scrapy, serve):
    site = serve({"/": page(*PAGES, "/gone")} | PAGES)
    crawled = scrapy.crawl("linkspider", seed=site.url)
    site.log.clear()
    again = extract(scrapy)
    assert "Left out" not in again.stderr
    assert [row | {"fetched_at": ""} for row in again.rows] == [
        row | {"fetched_at": ""} for row in crawled.rows
    ]
    result = extract(
        scrapy, "-a", "columns=url,duplicate_of", "-a", "field.name=h1", "-a", "only=/7?1$", out="a.csv"
    )
    assert result.rows == [
        {"url": site.url + "/1", "duplicate_of": "", "name": "Bird 1"},
        {"url": site.url + "/71", "duplicate_of": site.url + "/1", "name": "Bird 1"},
    ]
    assert site.log == []


def test_a_selector_that_looks_like_a_login_is_kept_whole(scrapy, serve):
    shape = {"each": "dt", "field.call": 'following-sibling::dd[@class="call"][1]'}
    crawled = scrapy.crawl("linkspider", seed=serve({"/": "<dt>Owl<dd class=call>Hoot"}).url, **shape)
    assert [row["call"] for row in crawled.rows] == ["Hoot"]
    assert extract(scrapy).rows == crawled.rows


def test_unit_guides_are_read_again(scrapy, practice):
    crawled = scrapy.crawl("unitguide", seed=practice + "/units")
    assert sorted(map(str, extract(scrapy).rows)) == sorted(map(str, crawled.rows))
    assert {row["unit_code"] for row in extract(scrapy, "-a", "units=COMP249").rows} == {"COMP249"}
    assert list(extract(scrapy, "-a", "columns=url,title").rows[0]) == ["url", "title"]


def test_a_job_without_kept_pages_says_so(scrapy, serve):
    scrapy.crawl("linkspider", seed=serve({"/": page()}).url, keep_pages=0)
    result = extract(scrapy)
    assert (result.status, result.rows) == (1, [])
    assert "no kept pages" in result.stderr


def test_pages_that_an_earlier_run_did_not_keep_are_counted(scrapy, serve):
    site = serve({"/": page("/a", "/b"), "/a": page(), "/b": page()})
    scrapy.crawl("linkspider", seed=site.url, keep_pages=0, settings={"CLOSESPIDER_PAGECOUNT": 1}, delay=0.3)
    scrapy.crawl("linkspider", seed=site.url)
    result = extract(scrapy)
    assert (result.status, "/" in result.paths) == (0, False)
    assert f"Left out: {3 - len(result.rows)} page" in result.stderr


def test_columns_and_only_shape_the_rows_of_a_crawl(scrapy, serve):
    site = serve(
        {"/": page("/item/1", "/item/2", "/item/gone")} | dict.fromkeys(["/item/1", "/item/2"], "Same")
    )
    result = scrapy.crawl("linkspider", seed=site.url, columns="URL, status,size,duplicate_of", only="/item/")
    assert [list(row.values())[1:] for row in result.rows] == [
        [200, 4, ""],
        [200, 4, site.url + "/item/1"],
        [404, None, ""],
    ]
    assert "Did you mean title?" in scrapy.crawl("linkspider", seed=site.url, columns="titel").stderr
