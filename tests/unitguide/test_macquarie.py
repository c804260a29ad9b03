import pytest
from selectolax.lexbor import LexborHTMLParser

from crawler_project.unitguide.guide import Guide, read_guide
from crawler_project.unitguide.macquarie import ListedGuide, Listing, archive_url, read_listing, search_url
from crawler_project.unitguide.tasks import Task
from crawler_project.unitguide.unit import Unit
from tests.pages import document

HEADER = """<header class="unit-guide-header-container">
    <h1> COMP249 – Web Technology </h1><h3>2023 – MGSM term 3, In person, North Ryde</h3></header>"""
INDEX = "".join(f"<a href='/units/show_year/{year}/Law'>Law</a>" for year in (2025, 2027, 2026))


def guide(cells, head=""):
    table = f"<table>{head}<tr class='assessment-task-row'>{cells}</table>"
    return read_guide(document(f"{HEADER}<section id='assessment-tasks-section'>{table}</section>"))


def listing(html, **arguments):
    return read_listing(LexborHTMLParser(html), **arguments)


def test_an_old_guide_gives_its_offering_and_tasks():
    found = guide("<td class=title><a>\n Report </a><td class=weighting> 0% <td class=due>Week 12")
    assert found == Guide(
        Unit("COMP249", "Web Technology", "2023", "MGSM term 3"), (Task("Report", "0%", "Week 12"),), True
    )


def test_cells_are_found_by_class_in_any_order():
    found = guide(
        "<td class='x due'>TBA<td class=groupwork-individual>Group<td>new"
        "<td class=hurdle>Yes<td class=weighting>45%<td class=title>Exam"
    )
    assert found.tasks == (Task("Exam", "45%", "TBA", "Yes", "Group"),)


def test_cells_without_a_class_are_found_by_header():
    head = "<tr><th>Due<th>Name<th>Groupwork/Individual<th>Weighting<th>AI assisted assessment"
    found = guide("<td>TBA<td>Exam<td>Group<td>45%<td>No", head)
    assert found.tasks == (Task("Exam", "45%", "TBA", group="Group"),)


def test_a_guide_without_a_table_has_no_tasks():
    assert read_guide(document(HEADER)).tasks == ()


def test_a_listing_gives_each_guide_once_and_its_next_page():
    link = "<a class=unit-guide-list-item href=/1><span>COMP1000</span><span>Programming</span></a>"
    html = f"""{INDEX}<div class=table-search-results>{link}{link}<a class=unit-guide-list-item href=/2>?</a>
        <a href=/help>Help</a></div><li class=next_page><a href="?page=2">Next</a>"""
    assert listing(html) == Listing((ListedGuide("/1", "COMP1000"), ListedGuide("/2", "")), ("?page=2",))


def test_a_listing_states_its_total():
    count = "<p class=results-count-top>Displaying <b>1&nbsp;-&nbsp;50</b> of <b>1,204</b> in total"
    assert listing(f"{count}<div class=table-search-results></div>").total == 1204


def test_a_search_without_results_is_an_empty_listing():
    html = "<div class=table-search-results></div><li class='next_page disabled'><a href=#>Next</a>"
    assert listing(html) == Listing((), ())


@pytest.mark.parametrize(
    ("form", "year", "followed"),
    [("", None, 2027), ("<form action=/units/search/2026></form>", None, 2026), ("", 2025, 2025)],
)
def test_the_index_leads_to_one_year(form, year, followed):
    assert listing(INDEX + form, year=year).more == (f"/units/show_year/{followed}/Law",)


@pytest.mark.parametrize(
    "html", [HEADER + INDEX, "<p class=next_page><a href=/2>Next</a>", "<p class=alert>No results found"]
)
def test_other_pages_are_not_listings(html):
    assert listing(html) is None


def test_searches_go_to_the_seeds_host():
    seed = "http://localhost:8000/units?x=1"
    assert search_url(seed, "A&B", 2026) == "http://localhost:8000/units/search/2026?query=A%26B"
    assert (
        archive_url(seed, "LAW1", 2019) == "http://localhost:8000/units/archive_search?query=LAW1&year=2019"
    )
