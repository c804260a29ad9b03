from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler_project.content import table_cells
from crawler_project.content.document import TooLarge
from crawler_project.content.table_rows import table_rows

BIRDS = "<tr><th>Bird<th>Count<tr><td>Wren<td>12"


def rows(html, selector="auto"):
    return table_rows(LexborHTMLParser(html), selector, ["url"])


def values(html):
    return [{name: value for name, value in row.items() if name != "table"} for row in rows(f"<table>{html}")]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (BIRDS + "<tr><td><td>3<tr><td>Heron", [("Wren", "12"), ("", "3"), ("Heron", "")]),
        ("<tr><th>Bird<th>Count<tr><td rowspan=2>Wren<td>1<tr><td>2", [("Wren", "1"), ("Wren", "2")]),
        (BIRDS + "<tr><td colspan=100>none", [("Wren", "12"), ("none", "none")]),
        (BIRDS + "<tr><td> <td>" + BIRDS, [("Wren", "12")] * 2),
        (
            "<thead><tr><td>Bird<td>Count<tfoot><td>All<td>1<tbody><td>Wren<td>1",
            [("Wren", "1"), ("All", "1")],
        ),
        ("<tr><th colspan=2>Survey" + BIRDS, [("Wren", "12")]),
        ("<tr><th>Bird<th>Count<tr><th>Wren<td>12", [("Wren", "12")]),
        ("<tr><th>Bird<th>Count<tr><th colspan=2>North<tr><td>a<td>1", [("North", "North"), ("a", "1")]),
        (
            "<tr><td><b>Bird</b><td><p><b>Count</b><tr><td><b>All</b><td><b>1</b><tr><td>a<td>1",
            [("All", "1"), ("a", "1")],
        ),
        (
            "<tr><td>Bird<td>Count<tr><td>Wren<td>$1,200<tr><td>Heron<td>3%",
            [("Wren", "$1,200"), ("Heron", "3%")],
        ),
        ("<tr><th>Bird<th><th>Count<th hidden>Id<tr><td>Wren<td>&nbsp;<td>1<td hidden>7", [("Wren", "1")]),
    ],
)
def test_rows_stand_under_their_headers(html, expected):
    assert values(html) == [{"Bird": bird, "Count": count} for bird, count in expected]


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("<th rowspan=2>Bird<th colspan=2>Count<tr><th>May<th>June", ["Bird", "Count / May", "Count / June"]),
        ("<th>Bird<th colspan=2>Count", ["Bird", "Count", "Count 2"]),
        ("<td><th>url<th>table", ["column 1", "url 2", "table 2"]),
        ("<th>a<th>a 2<th>a", ["a", "a 2", "a 3"]),
        ("<th>Weight<br>(g)<th>B<th>C", ["Weight (g)", "B", "C"]),
        ("<td>x<td>1<td>2", ["column 1", "column 2", "column 3"]),
    ],
)
def test_every_column_has_a_name_of_its_own(head, names):
    assert list(values(f"<tr>{head}<tr><td>Wren<td>3<td>4")[-1]) == names


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("10<sup>6</sup> m<sup>2</sup>", "10⁶ m²"),
        ("12<sup><a href='#note'>[1]</a></sup>", "12"),
        ("<p>One<p>Two", "One\nTwo"),
        ("<pre>if x:\n  y</pre>", "if x:\n  y"),
        ("<img alt=Yes>", "Yes"),
        ("<span style='display:none'>0012</span>12", "12"),
        ("x" * 5000, "x" * 5000),
    ],
    ids=range(7),
)
def test_a_cell_reads_as_it_looks(cell, text):
    assert values(f"<tr><th>A<th>B<tr><td>1<td>{cell}") == [{"A": "1", "B": text}]


@pytest.mark.parametrize(
    "html",
    [
        f"<table role=presentation>{BIRDS}",
        f"<nav><table>{BIRDS}",
        f"<div hidden><table>{BIRDS}",
        "<table summary='Navigation header'><tr><th colspan=3>Wrens<tr><td>Prev<th>Birds<td>Next",
        "<table><tr><td>1<br>2<td><pre>code</pre>",
        "<table><tr><td>One<tr><td>Two",
        "<table><tr><td><a href=a>A</a><td><a href=b>B</a><tr><td><a href=c>C</a><td><a href=d>D</a>",
        "<table><tr><td>Logo<td>Search<tr><td>Menu<td><h1>Wrens</h1>",
        "<table><tr><td>Logo<td>Search<tr><td>Menu<td>" + "Wrens sing. " * 100,
        "<table><tr>" + "<th>M" * 7 + "".join("<tr>" * (n % 7 == 0) + f"<td>{n + 1}" for n in range(30)),
    ],
    ids=range(10),
)
def test_a_table_that_only_arranges_the_page_is_left_out(html):
    assert rows(html) == []


def test_an_empty_corner_does_not_make_the_next_row_a_header():
    assert values("<tr><td><th>Count<tr><th>North<td><tr><th>Wren<td>1")[0] == {
        "column 1": "North",
        "Count": "",
    }
    assert values("<tr><td><td><b>Count</b><tr><td><b>All</b><td><b>1</b><tr><td>a<td>1")[0]["Count"] == "1"


def test_headers_alone_give_no_row():
    assert rows("<table><tr><th>Bird<th>Count", "table") == []


def test_a_table_with_headers_is_data_whatever_it_is_called():
    assert len(rows(f"<table class=layout>{BIRDS}")) == 1


def test_a_data_table_inside_a_layout_is_the_first_table():
    html = f"<table><tr><td>Logo<td>Search<tr><td>Menu<td><table>{BIRDS}</table></table>"
    assert rows(html) == [{"table": 1, "Bird": "Wren", "Count": "12"}]


def test_a_nested_table_is_text_in_its_cell_and_a_table_of_its_own():
    assert rows(f"<table><tr><th>Site<th>Seen<tr><td>Creek<td><table>{BIRDS}</table></table>") == [
        {"table": 1, "Site": "Creek", "Seen": "Bird\tCount\nWren\t12"},
        {"table": 2, "Bird": "Wren", "Count": "12"},
    ]


@pytest.mark.parametrize("selector", ["#b", "div", "#b td", "(//table)[2]", "//th[.='Fish']/text()"])
def test_a_selector_chooses_tables_and_they_keep_their_numbers(selector):
    html = f"<table>{BIRDS}</table><div hidden><table id=b role=none><tr><th>Fish<tr><td>Eel</table></div>"
    assert rows(html, selector) == [{"table": 2, "Fish": "Eel"}]


def test_no_row_or_column_is_cut_off():
    assert len(values(BIRDS + "<tr><td>a<td>b" * 20_000)) == 20_001
    assert len(values("<tr>" + "<th>a" * 1500 + "<tr>" + "<td>b" * 1500)[0]) == 1500


@pytest.mark.parametrize(
    ("html", "limit"),
    [
        ("<tr><td rowspan=0 colspan=1000>a" * 20, "columns"),
        ("<tr>" + "<th>a" * 400 + "<tr><td>b" * 400, "cells"),
        (f"<tr><th>a<td rowspan=0>{'x' * 100_000}" + "<tr><td>b" * 2000, "characters"),
    ],
    ids=range(3),
)
def test_tables_that_multiply_past_a_limit_are_refused(html, limit, monkeypatch):
    monkeypatch.setattr(table_cells, "MAX_CELLS", 100_000)
    with pytest.raises(TooLarge, match=limit):
        values(html)


@settings(max_examples=60)
@given(st.lists(st.lists(st.text("ab<&1é", min_size=1), min_size=3, max_size=3), min_size=1, max_size=5))
def test_any_cells_come_back_as_they_were_written(grid):
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in grid)
    assert [list(row.values()) for row in values(f"<tr><th>X<th>Y<th>Z{body}")] == grid


CELL = st.tuples(
    st.sampled_from(["td", "th"]), st.integers(0, 3), st.integers(0, 3), st.sampled_from(["", "a", "1"])
)


@settings(max_examples=100)
@given(st.lists(st.lists(CELL, max_size=4), max_size=5))
def test_any_spans_give_rows_with_the_same_columns(grid):
    html = "".join("<tr>" + "".join("<{} rowspan={} colspan={}>{}".format(*c) for c in row) for row in grid)
    found = rows(f"<table>{html}", "table")
    assert len({tuple(row) for row in found}) <= 1
    assert len(found) <= len(grid)
