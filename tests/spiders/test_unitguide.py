import pytest

from tests.documents import docx, lines, paragraph, pdf, scanned_pdf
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
    assert any("-a seed=" in line and " demo`" in line for line in result.stderr.splitlines())


def test_linked_documents_are_read_and_a_unit_is_given_once(scrapy, serve):
    site = serve(
        {
            "/": page("/bio", "/law.docx", "/art.pdf", "/scan_syllabus.pdf", "/music"),
            "/bio": "<h1>BIO101</h1><ul><li>Essay: 40%<li>Exam: 60%</ul><a href=/files/1.pdf>Print</a>",
            "/files/1.pdf": Reply(pdf(lines("Grading", "Essay 40%", "Final exam 60%"))),
            "/art.pdf": Reply(pdf(lines("ART200", "Grading", "Essay 40%", "Exam 60%"))),
            "/law.docx": Reply(
                docx(paragraph("LAW300"), paragraph("The quiz is worth 25% and the exam 75%."))
            ),
            "/scan_syllabus.pdf": Reply(scanned_pdf()),
            "/music": page(title="Syllabus", text="Marks will be announced."),
        }
    )
    result = scrapy.crawl("unitguide", seed=site.url)
    assert "/files/1.pdf" in site.paths
    assert sorted((row["unit_code"], row["weight_percent"]) for row in result.rows) == [
        ("ART200", 40),
        ("ART200", 60),
        ("BIO101", 40),
        ("BIO101", 60),
        ("LAW300", 25),
        ("LAW300", 75),
    ]
    unread = result.stderr.partition("Like a syllabus, but no tasks were found:")[2]
    assert f"{site.url}/music" in unread
    assert f"{site.url}/scan_syllabus.pdf" in unread
    scrapy.run("extract", "-O", "again.jsonl")
    assert len((scrapy.folder / "again.jsonl").read_text().splitlines()) == 6


@pytest.mark.parametrize("obeys_page", [True, False])
def test_a_listing_is_paged_to_its_total_or_the_crawl_fails(scrapy, serve, obeys_page):
    def site(hit):
        if hit.path.startswith("/guide"):
            return f"<h1>BIO10{hit.path[-1]}</h1><table><tr><th>Task<th>Weight<tr><td>Exam<td>100%</table>"
        numbers = [3] if obeys_page and hit.path.endswith("page=2") else [1, 2]
        links = "".join(f"<a class=unit-guide-list-item href=/guide{number}></a>" for number in numbers)
        return f"<p class=results-count-top>Some of 3 in total</p>{links}"

    server = serve(site)
    result = scrapy.crawl("unitguide", seed=server.url + "/units/show_year/2026/Biology")
    assert sum("Biology" in path for path in server.paths) == 2
    assert (result.status, len(result.rows)) == ((0, 3) if obeys_page else (1, 2))
    assert ("(2 of 3)" in result.stderr) is not obeys_page
