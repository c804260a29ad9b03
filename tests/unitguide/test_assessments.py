"""Tables are written as rows joined by `;`, with cells joined by `|`. `{rowspan=2}` adds an attribute."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler_project.unitguide.assessments import find_tasks
from crawler_project.unitguide.weights import read_percent


def table(text, heading=""):
    cells = "".join("<tr><td>" + row.strip().replace("|", "<td>") for row in text.split(";"))
    return f"<h2>{heading}</h2><table>" + re.sub(r"<td>\{(.*?)\}", r"<td \1>", cells) + "</table>"


def tasks(html):
    return find_tasks(LexborHTMLParser(html if "<table>" in html else table(html)))


def weights(html):
    return "; ".join(f"{t.name}={t.share or read_percent(t.weighting)}" for t in tasks(html))


PLAIN = "Essay=40; Exam=60"
LAYOUTS = {
    "no header": "Essay|40%; Exam|60%",
    "weight first": "40%|Essay; 60%|Exam",
    "names headed Group": "Group|Weight; Essay|40%; Exam|60%; Total|100%",
    "number of points": "Graded work|Number of points; Essay|80; Exam|120",
    "weight per category": "Category|Weight per category; Essay|40; Exam|60",
    "numbered under Assessment": "Assessment|Description|Weight; 1|Essay|40%; 2|Exam|60%",
    "points with a percent total": "Assignment|Points; Essay|400 points; Exam|600 points; Total|1000 (100%)",
    "numbered": "No.|Task|Weight; 1|Essay|40%; 2|Exam|60%",
    "bare numbers": "Component|%; Essay|40; Exam|60",
    "header with a number": "Component|Weight (100%); Essay|40; Exam|60",
    "fractions": "Component|Weight; Essay|0.4; Exam|0.6",
    "points": "Item|Points; Essay|200; Exam|300; Total|500",
    "points without header": "Essay|200 pts; Exam|300 pts",
    "points beside percent": "Item|Points|Percent; Essay|10|40%; Exam|10|60%",
    "count, each and total": "Item|Number|Each|Total; Essay|2|20%|40%; Exam|1|60%|60%",
    "pass mark beside weight": "Assessment|Pass mark|% of module; Essay|50%|40%; Exam|50%|60%",
    "hours beside weight": "Method|Hours|Percentage; Essay|70|40; Exam|30|60",
    "total and footnote": "Task|Weight; Essay*|40%; Exam|60%; Total|100%; {colspan=2}* Late work loses 5%",
    "bullets": "Task|Weight; • Essay|40%; - Exam|60%",
    "unnamed total": "Essay|40%; Exam|60%; |100%",
    "final grade as total": "Essay|40%; Exam|60%; Final grade|100%",
    "spanning total": "#|Task|Weight; 1|Essay|40%; 2|Exam|60%; {colspan=2}Total|100%",
    "banners": "{colspan=2}Assessment; Task|Weight; {colspan=2}In term; Essay|40%; Later|; Exam|60%",
    "two header rows": "{rowspan=2}Task|{colspan=2}Details; Length|Weight; Essay|2000|40%; Exam|120|60%",
    "category column": "Category|Task|Weight; {rowspan=2}Written|Essay|40%; Exam|60%",
    "description column": "Type|Description|Weight; Essay|On a set text|40%; Exam|Two hours|60%",
    "bold name": "Type|Description|Weight; Written|<b>Essay</b><p>Long|40%; Sat|<b>Exam</b><p>Hard|60%",
    "transposed": "Task|Essay|Exam; Weight|40%|60%",
    "transposed without labels": "Essay|Exam|Total; 40%|60%|100%",
    "a line per task": "Essay<br>Exam|40%<br>60%",
    "side by side": "Essay|40%|Exam|60%",
    "beside a grade scale": "Task|Weight|Grade|Range; Essay|40%|A|90-100%; Exam|60%|B|80-89%; ||C|70-79%",
    "stacked labels": "Name|Essay; Weight|40%; Due|Week 3; Name|Exam; Weight|60%",
    "banner over labels": "{colspan=2}Essay; Weight:|40%; {colspan=2}Exam; Weight:|60%",
    "a table per task": table("Weighting|40%; Due|May", "Essay") + table("Weighting|60%; Due|June", "Exam"),
    "split in two": table("Task|Weight; Essay|40%") + table("Task|Weight; Exam|60%"),
    "split in two, then a total": table("Task|Weight; Essay|40%")
    + table("Task|Weight; Exam|60%; Total|100%"),
    "points split in two": table("Task|Points; Essay|100") + table("Task|Points; Exam|150"),
    "repeated": table("Essay|40%; Exam|60%") * 2,
    "with a breakdown": table("Essay|40%; Exam|60%") + table("Task|Weight; Essay draft|10%; Final essay|30%"),
    "with a resit": table("Task|Weight; Exam|100%", "Reassessment") + table("Essay|40%; Exam|60%"),
    "in a layout table": f"<table><tr><td>Menu<td>{table('Essay|40%; Exam|60%')}</table>",
    "under a mixed heading": table("Essay|40%; Exam|60%", "Grading and late policy"),
    "description after a dash": f"Essay - {'on a set text ' * 6}|40%; Exam: {'two hours ' * 8}|60%",
    "total under a symbol": "Task|Weight; Essay|40; Exam|60; Σ|100",
    "weights regrouped": "Task|%; Essay|40; Exam|60; Total|100; In term|40; After term|60; Total|100",
    "blank column for marks": "Task|Weight|Your mark; Essay|40%|; Exam|60%|",
    "weight repeated in a bar": "Essay|40%<div>40%</div>; Exam|60%<div>60%</div>",
    "weights in TeX": r"Essay|\(40\%\); Exam|\(60\%\)",
    "weights in the names": "Assessment|Due; Essay (40%)|3 May; Exam (60%)|June",
    "spare rows": "Form of assessment|% of credit; Essay|40; Exam|60; |0; |0",
    "part of an average": "Task|Percent of final average; Essay|40%; Exam|60%",
    "points, count and total": table("Task|Points|Quantity|Total; Essay|40|2|80; Exam|120|1|120", "Grading"),
    "unlabelled points": table("Essay|200; Exam|300", "Grading"),
    "points multiplied": "Task|Points; Essay|4 x 50 pts; Exam|300 pts",
    "headed Max": table("Category|Max; Essay|40; Exam|60", "Evaluation"),
    "headed Criteria": "Criteria|%; Essay|40; Exam|60",
    "after a note on lateness": "<p>No late work.</p><table><tr><td>Essay<td>40%<tr><td>Exam<td>60%</table>",
}


@pytest.mark.parametrize("html", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_tasks(html):
    assert weights(html) == PLAIN


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("Leistung|Gewichtung; Referat|37,5 %; Klausur|62,5 %", "Referat=37.5; Klausur=62.5"),
        ("Actividad|Porcentaje; Prácticas|30; Examen final|70", "Prácticas=30; Examen final=70"),
        ("Etkinlik|Sayı|Katkı; Ara Sınav|1|%40; Final|1|%60; Toplam|2|%100", "Ara Sınav=40; Final=60"),
        ("考核方式|比例; 平时作业|30%; 期末考试|70%", "平时作业=30; 期末考试=70"),
        ("Assessment|Weight; Sketchbook|30%; Recital|70%", "Sketchbook=30; Recital=70"),
        ("Assignment|Due|Marks; 1|3 May|20; 2|9 May|30; Subtotal||50; Exam||50", "1=20; 2=30; Exam=50"),
        ("Projects|60%; Tests|40%", "Projects=60; Tests=40"),
        ("<h1>Syllabus</h1>" + table("Notebook|30%; Paper|70%", "Grading"), "Notebook=30; Paper=70"),
        ("Assessment|Weight; Thesis|100%", "Thesis=100"),
        ("Criteria|Weight; Homework|30%; Midterm|30%; Final|40%", "Homework=30; Midterm=30; Final=40"),
        ("Task|Weight; Quiz|0%; Safety|Pass/Fail; Exam|100%", "Quiz=0; Safety=None; Exam=100"),
        ("Labs|35% (7 @ 5% each); Exams (2 total)|65%", "Labs=35; Exams (2 total)=65"),
        ("Task|Weight; Total war essay|40%; Exam|60%", "Total war essay=40; Exam=60"),
        ("Quiz|10%; Essay|30%; Coursework total|40%; Exam|60%", "Quiz=10; Essay=30; Exam=60"),
        ("Coursework|40%; - Quiz|10%; - Essay|30%; Exam|60%", "Quiz=10; Essay=30; Exam=60"),
        ("Exam|50%; Quiz|25%; Essay|25%", "Exam=50; Quiz=25; Essay=25"),
        ("Task|Weight; Quiz 1|{rowspan=2}40%; Quiz 2; Exam|60%", "Quiz 1, Quiz 2=40; Exam=60"),
        ("Task|Weight; Quiz 1|{rowspan=2}20%; Quiz 2; Exam|60%", "Quiz 1=20; Quiz 2=20; Exam=60"),
        ("Item|Points; Essay|50; Exam|150; Extra credit|10", "Essay=25; Exam=75; Extra credit=5"),
        ("Item|Points; Quizzes|10 each; Essay|50; Exam|150", "Quizzes=None; Essay=None; Exam=None"),
        ("Assessment|Weight; Thesis|100", "Thesis=100"),
        (table("Item|Weight; MP1|40%; MP2|60%", "Marking scheme"), "MP1=40; MP2=60"),
        (table("Homework|40; Exam|60; Total|100", "Grading rubric"), "Homework=40; Exam=60"),
        ("Thành phần|Trọng số; Giữa kỳ|40%; Cuối kỳ|60%", "Giữa kỳ=40; Cuối kỳ=60"),
        (
            table("Coursework|40%; Exam|60%") + table("Quiz|10%; Essay|30%; Exam|60%"),
            "Quiz=10; Essay=30; Exam=60",
        ),
        ("Item|Points; Quizzes|10 each; Essay|50; Exam|100; Total|200", "Quizzes=None; Essay=25; Exam=50"),
        ("Task|Points|Total; Quizzes|5|40; Exam|60|60", "Quizzes=40; Exam=60"),
        ("Details|Weight|Task; Essay|40%|https://example.edu/1; Exam|60%|https://example.edu/2", PLAIN),
        ("Assessment task 1:|Essay|40%; Assessment task 2:|Exam|60%", PLAIN),
        (
            table("Weight:|40%; Task:|Write on a text", "Task 1: Essay")
            + table("Weight:|60%; Task:|Open book test", "Task 2: Exam"),
            "Task 1: Essay=40; Task 2: Exam=60",
        ),
        (
            table("Lab 1|10%; Lab 2|10%", "Evaluation")
            + "<p>Work in pairs.<table><tr><td>Quiz<td>20%<tr><td>Exam<td>60%</table>",
            "Lab 1=10; Lab 2=10; Quiz=20; Exam=60",
        ),
        ("Task|Number|Weight each; Labs|4|5%; Exam|1|80%", "Labs=20; Exam=80"),
        ("Task|Number|Weight; Labs|4|5%; Exam|1|80%", "Labs=20; Exam=80"),
        ("Task|Number|Weight; Labs|4|20%; Exam|1|80%", "Labs=20; Exam=80"),
        ("Task|Number|Weight each; Labs|4|5%; Exam|1|50%", ""),
        ("Task|Weight; Labs (4)|5% each; Two exams|40% each", "Labs (4)=20; Two exams=80"),
        ("Task|Weight; Essay|40% 25%; Exam|60% 75%", PLAIN),
        ("Task|Undergraduate|Graduate; Essay|40%|20%; Thesis|N/A|20%; Exam|60%|60%", PLAIN),
        ("Task|Weight; Quiz|10%; Essay|30%; Coursework|40%; Exam|60%", "Quiz=10; Essay=30; Exam=60"),
        ("Task|Weight; Essay|40%; Exam|60%; Total|100%; Make-up quiz|10%", PLAIN),
        ("Task|Weight; Essay|40%; Exam|60%; Total|100%; Bonus quiz|5%", f"{PLAIN}; Bonus quiz=5"),
        (
            "<title>Project | CS 101</title>"
            + table("Component|Weight; Proposal|40%; Report|60%", "Grading"),
            "",
        ),
        ("Assessment|Weight; Essay|3; Exam|4", "Essay=None; Exam=None"),
        ("중 간 고 사|40%; 출 석|60%", "중 간 고 사=40; 출 석=60"),
    ],
)
def test_tasks_are_told_from_the_rows_around_them(html, expected):
    assert weights(html) == expected


def test_other_columns_are_found_by_their_headers():
    (task,) = tasks(
        "Hurdle|Released|Date|Due date|Group work|Weight|Task; Yes|1 May|2 May|3 May|No|100%|Exam"
    )
    assert (task.name, task.due, task.hurdle, task.group) == ("Exam", "3 May", "Yes", "No")


def test_a_task_that_spans_rows_is_one_task_with_each_date():
    html = "Task|Weight|Due; {rowspan=2}Essay|{rowspan=2}40%|Week 3; Week 6; Exam|60%|TBA"
    assert [task.due for task in tasks(html)] == ["Week 3, Week 6", "TBA"]


OTHERS = {
    "timetable": "Week|Topic|Due; 1|Intro|Quiz 1; 2|Loops|Assignment 1; 3|Review|Exam",
    "timetable without header": "1|Quiz 1; 2|Assignment 1; 3|Midterm exam",
    "timetable with a weight": "Week|Topic|Weight; 1|Intro|; 2|Quiz|5%; 3|Loops|; 4|Lists|",
    "rubric": table("Criterion|Weight; Analysis|40%; Presentation|30%; Report|30%", "Assessment"),
    "rubric by its rows": table("Item|Points; Correctness|60; Style|20; Tests|10; Report|10", "Grading"),
    "rubric by its heading": table("Part|Weight; Proposal|20%; Poster|30%; Report|50%", "Project rubric"),
    "parts of a lab": table("Task|Points; Task 1|40; Task 2|40; Report|20; Total|100", "Grading"),
    "parts of a project": "<h1>Project 2</h1>" + table("Item|Weight; Demo|40%; Report|60%", "Grading"),
    "one task's full mark": table("Points|100; Due|3 May", "Homework 1"),
    "credits of a thesis": "Name|Thesis; Credit weighting|30",
    "levels of work": table("Score|Work; 100%|Homework complete; 50%|Homework partly done", "Grading"),
    "levels of attendance": table("Attendance|Grade; 90% attendance|100%; 80% attendance|50%", "Grading"),
    "outcomes": table("Outcome|Weight; LO1 Write a report|50%; LO2 Give a presentation|50%", "Assessment"),
    "exam questions": table("Question|Marks; Question 1|40; Question 2|60", "Final exam"),
    "grade scale": table("Grade|Percent; A|90%; B|80%; C|70%", "Grading"),
    "grade distribution": table("Grade|%; HD|10%; Distinction|30%; Pass|60%", "Assessment"),
    "exam averages": "Assessment|Average; Midterm exam|48%; Final exam|52%",
    "marks": "Assignment|Score; Quiz 1|85%; Quiz 2|92%; Midterm|78%",
    "marks beside weights": "Task|Weight|Your mark; Essay|40%|71%; Exam|60%|58%",
    "one bare weight": "Name|Type|Weight; Midterm exam|Written|30",
    "judging a contest": table("Area|Weight; Idea|30%; Impact|30%; Fit|20%; Poster|20%", "Evaluation"),
    "points of a project": table("Assignment|Points; Case study|200; Poster|100", "Final project"),
    "rubric with weights in the names": "Criterion|Good; Report (60%)|Clear; Poster (40%)|Neat",
    "penalties": table("Absences|Participation grade; 1 absence|70%; 2 absences|30%", "Grading"),
    "lateness": table("Assignment 1 day late|10%; Assignment 2 days late|20%", "Grading"),
    "workload": "Activity|Hours; Assignments|40; Exam preparation|60",
    "workload in percent": "Activity|%; Lectures|20%; Tutorials|10%; Independent study|60%; Exam|10%",
    "workload in bare numbers": "Activity|Total; Homework|42; Midterm exam|20; Final exam|30",
    "topics of an exam": table("Topic|Weight; Networks|40%; Storage|60%", "Exam content"),
    "course facts": "Course|Final Year Project; Credit points|15; Level|3",
    "list of courses": "Course|Credit points; Thesis|30; Research project|15; Seminar|15",
    "fund": "Name|Weight; Apple|60%; Shell|40%",
    "nutrition": "Nutrient|% Daily value; Fat|40%; Salt|60%",
    "league": "Name|Points; Ann|60; Bob|40",
    "prices": "Item|Price; Eye exam|40; Hearing test|60",
    "coverage": "Name|Total; test_a.py|100%; test_b.py|80%",
    "budget": "Item|Share; Projects|50%; Salaries|30%; Workshops|20%",
}


@pytest.mark.parametrize("html", OTHERS.values(), ids=OTHERS)
def test_other_tables_give_no_tasks(html):
    assert weights(html) == ""


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.permutations(range(4)), st.sets(st.integers(1, 99), min_size=1, max_size=6))
def test_the_order_of_columns_does_not_matter(order, cuts):
    edges = [0, *sorted(cuts), 100]
    expected = [(f"Quiz {i}", f"{edges[i + 1] - edges[i]}%", f"Week {i}") for i in range(len(edges) - 1)]
    rows = [("Task", "Weight", "Due", "Hours"), *((*row, "25") for row in expected)]
    found = tasks(";".join("|".join(row[x] for x in order) for row in rows))
    assert [(task.name, task.weighting, task.due) for task in found] == expected


CELLS = [
    "",
    "Exam",
    "Weight",
    "Name",
    "Total",
    "50%",
    "0",
    "100",
    "{colspan=2}Quiz",
    "{rowspan=2}5%",
    "1<br>2",
]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=4).map("|".join), max_size=6).map(";".join))
def test_any_table_gives_named_tasks_or_none(text):
    assert all(task.name and 0 <= (task.share or 0) <= 100 for task in tasks(text))
