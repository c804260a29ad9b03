"""Sample unit guides in the markup of Macquarie University's site."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple
from urllib.parse import quote

from crawler_project.practice_site.layout import Reply, not_found, page, paginate

YEAR = 2026
_COMPUTING, _SCIENCES = "School of Computing", "School of Natural Sciences"
_HEADINGS = {
    "title": "Name",
    "weighting": "Weighting",
    "hurdle": "Hurdle",
    "due": "Due",
    "groupwork-individual": "Groupwork/Individual",
}
# The three generations of the task table, as the classes of their cells.
_OLD = ("title", "weighting", "due")
_LATER = ("title", "weighting", "hurdle", "due")
_NEW = (*_LATER, "groupwork-individual")


class Guide(NamedTuple):
    unit: str
    department: str
    year: int
    offering: str
    columns: Sequence[str]
    tasks: Sequence[Sequence[str]]


GUIDES = {
    101: Guide(
        "COMP249 – Web Technology", _COMPUTING, YEAR, "Session 1, Weekday attendance, North Ryde", _OLD,
        [
            ("Web Application Design", "5%", "Week 4"),
            ("Workshop exams", "16%", "Week 3, 6, 9, 12"),
            ("Web Application", "20%", "Weeks 7 and 10"),
            ("Report", "14%", "Week 12"),
            ("Exam", "45%", "TBA"),
        ],
    ),
    102: Guide(
        "COMP1000 – Introduction to Programming", _COMPUTING, YEAR, "Session 1, In person, North Ryde", _NEW,
        [
            ("Warm-up quiz", "0%", "No", "Week 2", "Individual"),
            ("Programming project", "40%", "No", "Sun 12 April 23:55", "Group"),
            ("Practical exam", "60%", "Yes", "W9 registered SGTA, Final Exam Period", "Individual"),
        ],
    ),
    103: Guide(
        "COMP1000 – Introduction to Programming", _COMPUTING, YEAR, "Session 2, Online, North Ryde", _NEW,
        [
            ("Programming project", "50%", "No", "06/11/2026", "Group"),
            ("Practical exam", "50%", "Yes", "Week 13", "Individual"),
        ],
    ),
    104: Guide(
        "COMP2110 – Web Technology", _COMPUTING, YEAR, "Session 2, In person, North Ryde", _NEW,
        [
            ("Weekly exercises", "20%", "No", "Weekly", "Individual"),
            ("Web application", "45%", "No", "23/10/2026", "Group"),
            ("Final exam", "35%", "No", "Final Exam Period", "Individual"),
        ],
    ),
    105: Guide(
        "BIOL2400 – Field Ornithology", _SCIENCES, YEAR, "Session 2, In person, North Ryde", _NEW,
        [
            ("Field notebook", "30%", "Yes", "Weeks 5 and 11", "Individual"),
            ("Survey & report", "70%", "No", "30/10/2026", "Group"),
        ],
    ),
    106: Guide(
        "ENVS1100 – Rivers and Wetlands", _SCIENCES, YEAR, "Session 1, In person, North Ryde", _LATER,
        [("Quizzes", "25%", "No", "Week 4, 8, 12"), ("Catchment study", "75%", "No", "05/06/2026")],
    ),
    90: Guide(
        "COMP3999 – Legacy Systems", _COMPUTING, 2023, "Session 2, In person, North Ryde", _LATER,
        [("Case study", "40%", "No", "Week 7"), ("Final exam", "60%", "Yes", "06/11/2023")],
    ),
}  # fmt: skip


def index() -> Reply:
    cards = "\n".join(
        f'<li><a href="{_listing_path(YEAR, name)}?page=1">{name}</a><p>Guides for {YEAR}</p></li>'
        for name in (_COMPUTING, _SCIENCES)
    )
    return page(
        "Unit guides",
        "Sample unit guides.",
        f"""<h1>Unit guides</h1>
<p class="lead">Samples for practice, laid out like Macquarie University's guides.</p>
<ul class="cards">{cards}</ul>
<h2>Search {YEAR}</h2>
<form action="/units/search/{YEAR}">
<input name="query" aria-label="Unit code" placeholder="COMP1000"> <button>Search</button></form>
<h2>Search the archive</h2>
<form action="/units/archive_search"><input name="query" aria-label="Unit code" placeholder="COMP3999">
<input name="year" aria-label="Year" placeholder="2023" size="6"> <button>Search</button></form>""",
    )


def listing(year: int, department: str, number: str) -> Reply:
    keys = [
        key for key, guide in GUIDES.items() if guide.year == year == YEAR and guide.department == department
    ]
    shown, links = paginate(keys, 2, _listing_path(year, department), number)
    count = f'<p class="results-count-top">Showing {len(shown)} of {len(keys)} in total</p>'
    return _results(f"{department}, {year}", shown, count + links) if shown else not_found()


def search(year: int, query: str) -> Reply:
    return _results(
        f"Search for {query}", [key for key in _matching(query) if GUIDES[key].year == year == YEAR]
    )


def archive_search(year: str, query: str) -> Reply:
    keys = [
        key for key in _matching(query) if GUIDES[key].year < YEAR and year in ("", str(GUIDES[key].year))
    ]
    return _results(f"Archive search for {query}", keys)


def guide(key: int) -> Reply:
    if key not in GUIDES:
        return not_found()
    unit, _, year, offering, columns, tasks = GUIDES[key]
    headings = "".join(f"<th>{_HEADINGS[column]}</th>" for column in columns)
    rows = "\n".join(_task_row(number, columns, task) for number, task in enumerate(tasks, 1))
    return page(
        unit,
        f"Unit guide for {year}, {offering}.",
        f"""<header class="unit-guide-header-container"><h1>{unit}</h1><h3>{year} – {offering}</h3></header>
<p><a href="/unit_offerings/{key}/unit_guide/print.pdf">Download as PDF</a></p>
<section id="assessment-tasks-section"><h2>Assessment Tasks</h2>
<table><thead><tr>{headings}</tr></thead><tbody>
{rows}
</tbody></table></section>""",
    )


def printed_guide(key: int) -> Reply:
    """A PDF of one line. It has no table of its objects, which readers make for themselves."""
    if key not in GUIDES:
        return not_found()
    line = f"BT /F 18 Tf 72 760 Td (Printed guide number {key}) Tj ET"
    pdf = f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length {len(line)}>> stream
{line}
endstream endobj
trailer <</Root 1 0 R>>
%%EOF
"""
    return Reply(pdf.encode(), "application/pdf")


def _listing_path(year: int, department: str) -> str:
    return f"/units/show_year/{year}/{quote(department)}"


def _matching(query: str) -> list[int]:
    return [key for key, guide in GUIDES.items() if query.strip().lower() in guide.unit.lower()]


def _results(title: str, keys: Sequence[int], links: str = "") -> Reply:
    rows = "\n".join(
        f'<tr><td><a class="unit-guide-list-item" href="/unit_offerings/{key}/unit_guide">'
        f"{GUIDES[key].unit}</a></td><td>{GUIDES[key].year} – {GUIDES[key].offering}</td></tr>"
        for key in keys
    )
    table = f'<table class="table-search-results">\n{rows}\n</table>' if keys else "<p>No guides found.</p>"
    return page(title, "A list of unit guides.", f"<h1>{escape(title)}</h1>\n{table}\n{links}")


def _task_row(number: int, columns: Sequence[str], task: Sequence[str]) -> str:
    name, *rest = map(escape, task)
    texts = [f'<a href="#task-{number}">{name}</a>', *rest]
    cells = "".join(
        f'<td class="{column}">\n    {text}\n  </td>' for column, text in zip(columns, texts, strict=True)
    )
    return f'<tr class="assessment-task-row" id="task-{number}">{cells}</tr>'
