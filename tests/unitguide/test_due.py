from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler_project.unitguide.due import read_date, read_weeks


@pytest.mark.parametrize(
    ("due", "known", "expected"),
    [
        ("06/11/2026", {"day_first": True}, "2026-11-06"),
        ("6/11/26 11:55pm", {"day_first": True}, "2026-11-06"),
        ("13/11/2026", {}, "2026-11-13"),
        ("11/13/2026", {}, "2026-11-13"),
        ("2026-11-06T23:55", {}, "2026-11-06"),
        ("Thursday, April 7th, 2022 at 3:03 p.m.", {}, "2022-04-07"),
        ("16 déc. 2026, 13 h 30-16 h 20", {}, "2026-12-16"),
        ("3 de mayo de 2025", {}, "2025-05-03"),
        ("Week 06 Due date: 02 Apr 2026 at 23:59 Closing date: 20 Apr 2026", {}, "2026-04-02"),
        ("Sun 12 April 23:55", {"year": 2026}, "2026-04-12"),
        ("Week 10 May 15", {"year": 2026}, "2026-05-15"),
        ("Week 4 - 25 March", {"year": 2026}, "2026-03-25"),
        ("Fri 15 Jan", {"year": 2026}, "2027-01-15"),
    ],
)
def test_one_clear_date_is_read(due, known, expected):
    assert read_date(due, **known) == date.fromisoformat(expected)


@pytest.mark.parametrize(
    "due",
    [
        "TBA",
        "06/11/2026",
        "31/02/2026",
        "Mon 12 April",
        "15 Jan",
        "3-7 June 2026",
        "June 3 and 10",
        "3 May, 7 June",
        "Week of 4 May",
        "May 2026",
        "Test 2 may be moved",
    ],
)
def test_an_ambiguous_or_impossible_date_is_left_out(due):
    assert read_date(due, year=2026) is None


def test_a_date_needs_a_year_from_somewhere():
    assert read_date("Sun 12 April") is None


@pytest.mark.parametrize(
    ("due", "weeks"),
    [
        ("Week 03", (3,)),
        ("Week 3, 6, 9, 12", (3, 6, 9, 12)),
        ("Weeks 7 and 10", (7, 10)),
        ("Weeks 2-4, 6, and 8", (2, 3, 4, 6, 8)),
        ("Week 2 to Week 4", (2, 3, 4)),
        ("W9 registered SGTA, Final Exam Period", (9,)),
        ("Week 10, 15 May", (10,)),
        ("Week 4 - 25/03/2026", (4,)),
        ("Week 6, 18:00", (6,)),
        ("Week 5, 11.55pm", (5,)),
        ("Weeks 2-12 except week 7", ()),
        ("Weekly", ()),
        ("2 weeks after the lab", ()),
    ],
)
def test_weeks_are_listed_without_days_or_times(due, weeks):
    assert read_weeks(due) == weeks


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.dates(date(1990, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%d/%m/%Y", "%Y-%m-%d", "%a %d %B %Y 23:55", "5pm, %b %d, %Y", "%d-%b-%Y"]),
)
def test_any_printed_date_is_read_back(day, form):
    assert read_date(day.strftime(form), day_first=True) == day


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(["week ", "may", "0", "3", "31", "2026", "/", "-", " ", ","])).map("".join))
def test_any_text_is_read_without_error(due):
    read_date(due, year=9999)
    assert list(read_weeks(due)) == sorted(set(read_weeks(due)))
