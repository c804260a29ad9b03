import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler_project.content.tables import MAX_COLUMNS, MAX_ROWS, read_tables


def grids(html):
    return [[[cell.text for cell in row] for row in t.rows] for t in read_tables(LexborHTMLParser(html))]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("<tr><td colspan=2>a<td>b<tr><td>c", ["aab", "c"]),
        ("<tr><td rowspan=2>a<td>b<tr><td>c", ["ab", "ac"]),
        ("<tr><td>a<td rowspan='2;'>b<tr><td>c", ["ab", "cb"]),
        ("<tr><td colspan=''>a<td colspan=0>b<td colspan=-2 rowspan>c<tr><td>d", ["abc", "d"]),
        ("<tr><td rowspan=0>a<td>b<tr><td>c<tr><td>d", ["ab", "ac", "ad"]),
        ("<thead><tr><th rowspan=2>a<th>b<tbody><tr><td>c<td>d", ["ab", "cd"]),
        ("<tfoot><tr><td>b<tbody><tr><td>a", ["a", "b"]),
        ("<tr hidden><td>x<tr><td style='DISPLAY: none'>x<td>a", ["a"]),
    ],
)
def test_cells_stand_where_a_browser_puts_them(rows, expected):
    assert ["".join(row) for row in grids(f"<table>{rows}</table>")[0]] == expected


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<b>Q</b>uiz", "Quiz"),
        ("Final<br>exam", "Final exam"),
        ("<p>Final</p><p>exam</p>", "Final exam"),
        ("<style>td {}</style>Quiz<span hidden>zes</span>", "Quiz"),
        ("Quiz<sup>1,2</sup>", "Quiz"),
        ("3<sup>rd</sup>&nbsp; May", "3rd May"),
    ],
)
def test_a_cell_reads_as_it_looks(cell, text):
    assert grids(f"<table><tr><td>{cell}</table>") == [[[text]]]


def test_a_nested_table_is_its_own_table_and_text_in_the_outer_one():
    html = "<table><tr><td>a<table><tr><td>b<td>c</table><td>d</table>"
    assert grids(html) == [[["a b c", "d"]], [["b", "c"]]]


def test_a_closed_tab_is_read_but_other_hidden_tables_are_not():
    html = "<div role=tabpanel hidden><table><td>a</table></div><div hidden><table><td>b</table></div>"
    assert grids(html) == [[["a"]]]


def test_absurd_spans_are_cut_to_the_limits():
    (grid,) = grids("<table>" + f"<tr><td rowspan=99999999 colspan={'9' * 5000}>a" * 400)
    assert (len(grid), len(grid[0])) == (MAX_ROWS, MAX_COLUMNS)


def test_nesting_beyond_the_recursion_limit_is_read():
    assert len(grids("<table><tr><td>a" * 2000)) == 2000


SPAN = st.integers(-1, 5).map(str) | st.text("09; x", max_size=8)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.tuples(SPAN, SPAN), min_size=1, max_size=4), min_size=1, max_size=4))
def test_any_spans_give_a_bounded_rectangle(rows):
    html = "".join("<tr>" + "".join(f"<td rowspan='{r}' colspan='{c}'>x" for r, c in row) for row in rows)
    (grid,) = grids(f"<table>{html}")
    assert len(grid) == len(rows)
    assert len({len(row) for row in grid}) == 1
    assert len(grid[0]) <= MAX_COLUMNS
