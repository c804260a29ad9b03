import pytest

from tests.server import Reply, page

COMP249 = [
    ("Web Application Design", "5%", "5", "Week 4"),
    ("Workshop exams", "16%", "16", "Week 3, 6, 9, 12"),
    ("Web Application", "20%", "20", "Weeks 7 and 10"),
    ("Report", "14%", "14", "Week 12"),
    ("Exam", "45%", "45", "TBA"),
]


def tasks(rows):
    return [(row["name"], row["weighting"], row["weight_percent"], row["due"]) for row in rows]


def test_all_listings_are_followed_whatever_the_depth_limit(scrapy, practice):
    result = scrapy.crawl("unitguide", seed=practice + "/units", max_depth=1, out="out.csv")
    assert (result.status, len(result.rows)) == (0, 17)
    assert tasks(row for row in result.rows if row["unit_code"] == "COMP249") == COMP249


def test_a_seed_that_is_one_guide_gives_that_guide_only(scrapy, practice):
    result = scrapy.crawl("unitguide", seed=practice + "/unit_offerings/101/unit_guide", out="out.csv")
    assert tasks(result.rows) == COMP249
    assert scrapy.query("SELECT count(*) FROM urls") == [(1,)]


def test_units_go_through_the_search_then_the_archive(scrapy, practice):
    result = scrapy.crawl("unitguide", seed=practice + "/units", units="comp1000, COMP3999,COMP9999")
    offerings = {(row["unit_code"], row["url"]) for row in result.rows}
    assert sorted(code for code, _ in offerings) == ["COMP1000", "COMP1000", "COMP3999"]
    assert "Units not found: COMP9999." in result.stderr


@pytest.mark.parametrize("arguments", [{}, {"units": "COMP3999"}])
def test_a_past_year(scrapy, practice, arguments):
    result = scrapy.crawl("unitguide", seed=practice + "/units", year=2023, **arguments)
    assert {(row["unit_code"], row["year"]) for row in result.rows} == {("COMP3999", "2023")}


def test_another_university_needs_no_configuration(scrapy, serve):
    table = """<h1>BIO101 Cells</h1><h2>Assessment</h2><table><tr><th>Task<th>Weight<th>Due
        <tr><td>Essay<td>40%<td>06/11/2026<tr><td>Final exam<td>50%<td>Week 13</table>"""
    empty = "<header class=unit-guide-header-container><h1>COMP1 – None</h1></header>"
    result = scrapy.crawl(
        "unitguide", seed=serve({"/": page("/bio", "/empty"), "/bio": table, "/empty": empty}).url
    )
    values = [(row["weight_percent"], row["due_date"], row["due_weeks"]) for row in result.rows]
    assert values == [(40, "", ""), (50, "", "13")]
    assert "Weights do not sum to 100: BIO101 (90)." in result.stderr
    assert "Guides with no assessment table" in result.stderr


def test_no_assessment_exits_1_with_a_header_only(scrapy, serve):
    assert scrapy.crawl("unitguide", seed=serve({"/": page()}).url, out="out.csv").status == 1
    assert (scrapy.folder / "out.csv").read_text().startswith("unit_code,unit_title,")


def test_an_unreachable_default_site_names_the_ways_on(scrapy, serve):
    proxy = serve(lambda hit: Reply(status=502))
    scrapy.env["https_proxy"] = proxy.url
    result = scrapy.crawl("unitguide", retries=0, out="out.csv")
    assert (result.status, result.rows, proxy.paths) == (1, [], ["unitguides.mq.edu.au:443"])
    assert any("-a seed=" in line and "scrapy demo" in line for line in result.stderr.splitlines())
