import pytest
from selectolax.lexbor import LexborHTMLParser

from crawler_project.unitguide.guide import read_guide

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
    guide = read_guide(LexborHTMLParser(html + TABLE))
    assert (guide.unit_code, guide.unit_title, guide.year, guide.session) == expected
    assert not guide.day_first


@pytest.mark.parametrize("html", ["", "<h1>LAW101</h1><p>Exam 60%", "<table></table>", "<frameset>"])
def test_a_page_without_an_assessment_table_is_no_guide(html):
    assert read_guide(LexborHTMLParser(html)) is None
