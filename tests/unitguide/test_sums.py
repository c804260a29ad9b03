"""The second reading: schemes that are found by their sum, and weak ones that it drops."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler_project.unitguide.assessments import find_tasks, lines_if_weighted
from crawler_project.unitguide.sums.cues import Page, all_cues
from crawler_project.unitguide.sums.guesses import read_guesses
from crawler_project.unitguide.sums.scores import SCORES
from crawler_project.unitguide.sums.search import likeliest_runs, second_opinion
from crawler_project.unitguide.tasks import amount, total_of
from tests.unitguide.test_text_schemes import LAYOUTS, OTHERS, PIECES

SYLLABUS = (
    "<title>Syllabus</title><p>Instructor: see the staff list<p>Office hours: by appointment"
    "<p>Prerequisites: none<p>Textbook: none<p>Plagiarism is reported.<h2>Grading</h2>"
)


def weights(html):
    return "; ".join(f"{task.name}={amount(task):g}" for task in find_tasks(LexborHTMLParser(html)))


def page_of(html):
    return Page("syllabus", lines_if_weighted(LexborHTMLParser(SYLLABUS + html)))


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (
            "<ul><li>Reading\\Writing (100 points)<li>Labs (600 points)<li>Final exam (300 points)</ul>"
            "<p>An A is 900 to 1000 points.",
            "Reading\\Writing=10; Labs=60; Final exam=30",
        ),
        ("<p>HW30%, Seminar 10%, Project 20+20%, Quiz 20%", "HW=30; Seminar=10; Project=40; Quiz=20"),
        (
            "<table><tr><td><p>Participation:<p>Project:<p>Exam:<td><p>40%<p>20%<p>40%<p>100%</table>",
            "Participation=40; Project=20; Exam=40",
        ),
        (
            "<p>final grade = 40%·(homework) + 20%·(midterm) + 40%·(exam)",
            "homework=40; midterm=20; exam=40",
        ),
        (
            "<ul><li>Essays: there will be 3 of them (each 10%)<li>Quizzes: there will be 4 (each 5%)"
            "<li>Exam (50%)</ul>",
            "Essays=30; Quizzes=20; Exam=50",
        ),
        (
            "<p>The essay is worth half of your final grade.<p>The exam is worth half of your final grade.",
            "essay=50; exam=50",
        ),
    ],
)
def test_a_syllabus_gives_a_scheme_that_only_its_sum_shows(html, expected):
    assert weights(SYLLABUS + html) == expected


@pytest.mark.parametrize("name", [name for name, html in OTHERS.items() if "<h1>" not in html])
def test_other_text_gives_no_tasks_in_a_syllabus_either(name):
    assert weights(SYLLABUS + OTHERS[name]) == ""


@pytest.mark.parametrize("html", LAYOUTS.values(), ids=LAYOUTS)
def test_what_the_first_reading_finds_stands_in_a_syllabus(html):
    assert weights(SYLLABUS + html) == "Essay=40; Exam=60"


def test_only_a_syllabus_gets_a_scheme_from_its_sum_alone():
    assert weights("<h2>Grading</h2><p>final grade = 40%·(homework) + 20%·(midterm) + 40%·(exam)") == ""


def test_the_numbers_of_weeks_are_no_weights_even_if_they_make_100():
    topics = "Planning,Project tools,Testing,Presentations,Reports,Lab safety,Peer review,Final exam"
    rows = "".join(f"<tr><td>{week}<td>{topic}" for week, topic in enumerate(topics.split(","), 9))
    assert weights(f"{SYLLABUS}<p>Late work loses 5%.<table>{rows}</table>") == ""


@pytest.mark.parametrize("each", ["10% Each", "Each 10%"])
def test_the_only_unclear_weight_takes_what_is_left(each):
    table = f"<table><tr><td>Task<td>Weight<tr><td>Homework<td>{each}<tr><td>Exam<td>70%"
    assert weights(table) == "Homework=30; Exam=70"


def test_a_column_with_a_single_one_is_no_scheme_in_fractions():
    table = "<table><tr><td>Task<td>Total dropped<td>Marks<tr><td>Quizzes<td>1<td>40<tr><td>Exam<td>0<td>60"
    assert weights(table) == "Quizzes=40; Exam=60"


def test_the_breakdown_of_one_task_is_not_added_to_the_points():
    table = "<table><tr><td>Task<td>Points<tr><td>{}<tr><td>{}<tr><td>Total<td>{}</table>".format
    html = table("Project<td>50", "Exam<td>150", 200) + table("Essay<td>20", "Final report<td>30", 50)
    assert weights(html) == "Project=25; Exam=75"


def test_a_timetable_that_repeats_some_points_is_not_added_to_them():
    table = "<table><tr><td>Task<td>Points<tr><td>{}</table>".format
    scheme = table("Two essays<td>100<tr><td>Participation<td>100<tr><td>Final exam (two hours)<td>200")
    timetable = table("Essay 1<td>50<tr><td>Essay 2<td>50<tr><td>Exam day<td>200")
    html = f"{SYLLABUS}<p>The course is out of 400 points.{scheme}<h2>Timetable</h2>{timetable}"
    assert [amount(task) for task in find_tasks(LexborHTMLParser(html))] == [25, 25, 50]


def test_the_scores_are_those_of_the_cues():
    """A cue that is renamed, and not trained again, would silently count for nothing."""
    met = set()
    for html in [*LAYOUTS.values(), *OTHERS.values()]:
        page = page_of(html)
        for run in likeliest_runs(page, read_guesses(page.figures, page.lines), SCORES):
            met.update(all_cues(run, page))
    assert len(met) > 50
    assert met <= SCORES.keys()


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split("|"), "half of the grade", "+"]), max_size=20))
def test_a_second_opinion_is_a_whole_scheme_or_none(pieces):
    opinion = second_opinion(page_of("".join(pieces)))
    assert sum(opinion.chances.values()) <= 1.001
    assert all(task.name for task in opinion.tasks)
    assert not opinion.tasks or abs(total_of(opinion.tasks) - 100) < 1.1
