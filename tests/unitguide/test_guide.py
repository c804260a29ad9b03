import pytest

from crawler_project.unitguide.glance import looks_like_syllabus
from crawler_project.unitguide.guide import may_be_guide, read_guide
from crawler_project.unitguide.unit import Unit
from tests.pages import document

TABLE = "<table><tr><td>Essay<td>40%<tr><td>Exam<td>60%</table>"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<title>BIO 2010: Cells | Fall 2024</title>", ("BIO2010", "Cells", "2024", "Fall")),
        ("<title>Cells (BIO-210) | Syllabus</title>", ("BIO210", "Cells", "", "")),
        ("<title>Syllabus - CS 61A</title>", ("CS61A", "", "", "")),
        ("<h1>Outline</h1><p>LAW101 Torts<p>2025, Semester 2", ("LAW101", "Torts", "2025", "Semester 2")),
        ("<title>Math 2010: Proofs</title>", ("MATH2010", "Proofs", "", "")),
        ("<title>BIO 210 - Course Information</title>", ("BIO210", "", "", "")),
        ("<title>BIO 210 | Example University</title>", ("BIO210", "", "", "")),
        ("<h1>Torts</h1><p>Office: LSB 214<p>Prerequisite: LAW100", ("", "", "", "")),
        ("<p>Text" * 30 + "<p>Module code: LAW101", ("LAW101", "", "", "")),
        ("<h1>Torts</h1><p>Section AB12", ("", "", "", "")),
        ("<h1>LAW101 Torts (6 credits)</h1>", ("LAW101", "Torts", "", "")),
        ("<h1>FALL 2023-24</h1>", ("", "", "2023-24", "FALL")),
        ("<p>Text" * 30 + "<p>You need MATH100.", ("", "", "", "")),
    ],
)
def test_the_unit_is_read_from_the_top_of_the_page(html, expected):
    guide = read_guide(document(html + TABLE))
    assert guide.unit == Unit(*expected)
    assert not guide.is_macquarie


@pytest.mark.parametrize(
    ("html", "code", "title"),
    [
        ("<title>15-316 Software Security</title>", "15-316", "Software Security"),
        ("<h1>J298: Data Journalism</h1>", "J298", "Data Journalism"),
        ("<h1>M 408D - Calculus</h1>", "M408D", "Calculus"),
        ("<h1>F24: Calculus</h1>", "", ""),
        ("<h1>6.S062: Sensors</h1>", "6.S062", "Sensors"),
        ("<h1>Linear Algebra (18.06)</h1>", "18.06", "Linear Algebra"),
        ("<h1>22c:5 Computer Science</h1>", "22C:5", "Computer Science"),
        ("<p>RBSBRI01K Zoning<p>Text", "RBSBRI01K", "Zoning"),
        ("<table><tr><td>Course code<td>2DV60</table>", "2DV60", ""),
        ("<h1>PNB 2A03 - Python</h1>", "PNB2A03", "Python"),
        ("<h1>CIS*3190 Legacy Systems</h1>", "CIS3190", "Legacy Systems"),
        ("<h1>CSci 2041: Principles</h1>", "CSCI2041", "Principles"),
        ("<h1>Art 178: Ink</h1>", "ART178", "Ink"),
        ("<p>PHYS - 2110<p>Classroom:<p>MIL 105", "PHYS2110", ""),
        ("<h1>Torts</h1><p>Classroom:<p>MIL 105", "", ""),
        ("<title>Lin611: Methods</title>", "LIN611", "Methods"),
        ("<title>Marketing - BUS 307</title><p>INF 551: Databases", "INF551", "Databases"),
        ("<title>INF 551</title><p>BUS 307<p>BUS 308<p>BUS 309", "INF551", ""),
        ("<h1>Torts</h1><p>Fridays 2:30 pm, ABB 136", "", ""),
        ("<h1>Torts</h1><p>Labs: ABB 136", "", ""),
        ("<p>Text" * 30 + "<p>Health Center (MGC 201)" * 2, "", ""),
        ("<h1>3.14 Marks, 10:30, 10-12-2026</h1>", "", ""),
    ],
)
def test_codes_of_many_shapes_are_told_from_rooms_and_other_numbers(html, code, title):
    unit = read_guide(document(html + TABLE)).unit
    assert (unit.code, unit.title) == (code, title)


@pytest.mark.parametrize("html", ["", "<h1>LAW101</h1><p>Exam 60%", "<table></table>", "<frameset>"])
def test_a_page_without_a_scheme_is_no_guide(html):
    assert read_guide(document(html)) is None


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>Essay 40%, exam 60%", True),
        ("<p>Grading: labs 40 points, projects 60 points", True),
        ("<table><tr><td>Task<td>Weight<tr><td>Report<td>100</table>", True),
        ("<a>Assessment</a><div role=tabpanel hidden>Essay 40%, exam 60%</div>", True),
        ("<p>Final sale: 40% off. Read a review.<script>exam = 5 % 2</script>", False),
        ("<table><tr><td>Fat<td>40%</table>", False),
    ],
)
def test_only_a_page_that_speaks_of_assessment_needs_parsing(html, expected):
    assert may_be_guide(html, document(html).text) is expected


@pytest.mark.parametrize(
    ("path", "title", "text", "expected"),
    [
        ("/a", "Syllabus: Torts", "", True),
        ("/torts_syllabus.pdf", "", "", True),
        ("/Course%20Outline/", "", "", True),
        ("/a", "Torts", "Grading\nThe exam is worth 30% or so", True),
        ("/a", "Assignment 2", "Grading\nThis assignment is worth 30%", False),
        ("/syllabus/staff", "Staff", "Grading\nSyllabus", False),
    ],
)
def test_a_syllabus_is_known_by_its_name_or_its_weights(path, title, text, expected):
    assert looks_like_syllabus("http://site.test" + path, title, text) is expected
