import random

import pytest

from tests.server import Reply, page, redirect

IDS = [1, 2, 4, 9, 10, 11, 12, 13, 18]


def crawl(scrapy, site, template="/view/{id}", **arguments):
    result = scrapy.crawl("idspider", template=site.url + template, **arguments)
    assert result.status == 0
    return result


def records(missing, found=lambda n: page(title=f"Record {n}")):
    def route(hit):
        number = hit.path.removeprefix("/view/")
        if not number.isdigit():
            return None if number == "/robots.txt" else page(title=number)
        return found(int(number)) if int(number) in IDS else missing

    return route


def test_gaps_are_crossed_and_misses_counted_in_id_order(scrapy, serve):
    chance = random.Random(7)
    site = serve({f"/view/{n}": Reply(page(title=n), wait=chance.random() / 5) for n in [*IDS, 24]})
    result = crawl(scrapy, site, settings={"CONCURRENT_REQUESTS_PER_DOMAIN": 16, "DEPTH_LIMIT": 1})
    assert sorted(int(row["title"]) for row in result.rows) == IDS
    assert sorted(site.pages) == sorted(f"/view/{n}" for n in range(1, 24))


def test_start_stop_step_and_padding(scrapy, serve):
    site = serve(lambda hit: page(title=hit.path))
    assert crawl(scrapy, site, "/{id:03d}", start=9, stop=5, step=-2).paths == ["/005", "/007", "/009"]


def test_a_server_error_is_reported_and_is_no_gap(scrapy, serve):
    site = serve({"/view/1": page(), "/view/3": Reply(status=500), "/view/5": page(title="Five")})
    result = crawl(scrapy, site, max_misses=2)
    assert [(path, result.row(path)["status"]) for path in result.paths] == [
        ("/view/1", 200),
        ("/view/3", 500),
        ("/view/5", 200),
    ]
    assert site.paths.count("/view/3") == 4


@pytest.mark.parametrize(
    ("missing", "arguments"),
    [
        (page(text="No such record"), {"missing": "No such"}),
        (redirect("/home"), {}),
        (redirect("/view/none"), {}),
    ],
)
def test_soft_misses_give_no_row(scrapy, serve, missing, arguments):
    assert crawl(scrapy, serve(records(missing)), **arguments).paths == sorted(f"/view/{n}" for n in IDS)


@pytest.mark.parametrize("slug", [lambda n: f"China-{n}", lambda n: "x" * n])
def test_a_redirect_to_a_slug_is_a_hit(scrapy, serve, slug):
    site = serve(records(None, lambda n: redirect(f"/view/{slug(n)}")))
    assert crawl(scrapy, site).paths == sorted(f"/view/{slug(n)}" for n in IDS)


def test_the_same_page_for_every_id_ends_the_count(scrapy, serve):
    result = crawl(scrapy, serve(lambda hit: page(text="Nothing here")))
    assert result.paths == ["/view/1"]
    assert "missing=" in result.stderr


def test_ids_are_made_lazily(scrapy, serve):
    crawl(scrapy, serve(lambda hit: page(title=hit.path)), stop=10**12, max_misses=10**9, max_pages=3)
    assert scrapy.query("SELECT count(*) FROM urls")[0][0] < 300


def test_the_same_file_for_every_id_ends_the_count_even_after_a_404(scrapy, serve):
    site = serve(
        lambda hit: None if hit.path.endswith("/1") else Reply("{}", headers={"Content-Type": "text/json"})
    )
    assert scrapy.crawl("idspider", template=site.url + "/{id}").status == 1
    assert len(site.pages) < 70


def test_pages_that_differ_only_in_a_picture_or_a_session_like_id_are_all_kept(scrapy, serve):
    site = serve(lambda hit: f"<img src='{hit.path}.png'>")
    assert len(crawl(scrapy, site, "/?sid=ab{id:06d}", stop=70).rows) == 70


def test_with_stop_a_gap_does_not_end_the_count(scrapy, serve):
    site = serve({f"/{n}": page(title="x" * n) for n in (1, 2, 20)})
    assert scrapy.crawl("idspider", template=site.url + "/{id}", stop=30).paths == ["/1", "/2", "/20"]


@pytest.mark.parametrize(
    ("notice", "rows", "most"), [("There is no story {}.", 3, 20), ("Hakuna hadithi /view/{}", 4, 70)]
)
def test_a_soft_404_that_quotes_the_id_ends_the_count(scrapy, serve, notice, rows, most):
    """In words that are not known, it takes a second notice to show what the first was."""
    stories = {"1": "Heron", "2": "Otter", "3": "Mill"}
    site = serve(lambda hit: page(text=stories.get(hit.path[6:]) or notice.format(hit.path[6:])))
    assert crawl(scrapy, site).paths == [f"/view/{n + 1}" for n in range(rows)]
    assert len(site.pages) < most


def test_records_that_differ_only_in_their_id_are_kept_and_so_is_one_story_called_not_found(scrapy, serve):
    site = serve({f"/view/{n}": page(title="Not found" if n == 9 else f"Record {n}") for n in range(1, 81)})
    assert len(crawl(scrapy, site).rows) == 80
