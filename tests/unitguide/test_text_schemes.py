"""Schemes that are not tables: lists, lines, headings, cards and prose."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

from crawler_project.unitguide.assessments import find_tasks
from crawler_project.unitguide.weights import read_percent


def tasks(html):
    heading = "" if html.startswith(("<title", "<h1", "<h2")) else "<h2>Grading</h2>"
    return find_tasks(LexborHTMLParser(heading + html))


def weights(html):
    return "; ".join(f"{t.name}={t.share or read_percent(t.weighting)}" for t in tasks(html))


LAYOUTS = {
    "list": "<ul><li>Essay: 40%<li>Exam: 60%</ul>",
    "numbered lines": "1. Essay - 40%<br>2. Exam - 60%",
    "lettered paragraphs": "<p>(a) Essay [40%]<p>(b) Exam [60%]",
    "bullets as text": "<p>• Essay 40 percent<p>• Exam 60 percent",
    "weight first": "<p>40% Essay<br>60% Exam",
    "weight first, described": "<p>40% – Essay – on a set text<p>60%: Exam (two hours)",
    "weight first in brackets": "<p>[40% of your grade] Essay<p>[60% of your grade] Exam",
    "definitions": "<dl><dt>Essay<dd>40%<dt>Exam<dd>60%</dl>",
    "definitions, weight first": "<dl><dt>40%<dd>Essay<dt>60%<dd>Exam</dl>",
    "definitions, described": (
        "<dl><dt>Essay<dd>40%. Choose one of the set texts.<dt>Exam<dd>60%. It is long.</dl>"
    ),
    "cards": "<div><div>40%</div><div>Essay</div></div><div><div>60%</div><div>Exam</div></div>",
    "cards, name first": (
        "<div><h4>Essay</h4><p>40%</p><p>Long</div><div><h4>Exam</h4><p>60%</p><p>Hard</div>"
    ),
    "cards, described between": (
        "<div><h4>Essay</h4><p>It is on a set text.<p>40%</div>"
        "<div><h4>Exam</h4><p>You sit it in June.<p>60%</div>"
    ),
    "a grid with descriptions": "".join(
        f"<div>{cell}</div>"
        for cell in (
            "Task",
            "Description",
            "Weight",
            "Essay",
            "A short paper",
            "40%",
            "Exam",
            "A long test",
            "60%",
        )
    ),
    "records with the label on a line of its own": (
        "<h3>Essay</h3><p>Weight:<p>40%<p>Notes<h3>Exam</h3><p>Weight:<p>60%<p>Notes"
    ),
    "records with an equals sign": "<p>Essay<p>Weight=40%<p>Exam<p>Weight=60%",
    "weight first in bold": "<p><b>40% -</b> Essay: This is long.<p><b>60% -</b> Exam: This is hard.",
    "bare numbers": "<p>Essay: 40<p>Exam: 60",
    "a pronoun": "<p>The Essay is long. It is worth 40%.<p>The Exam is hard. It counts for 60%.",
    "spans that touch": (
        "<div><span>Essay</span><span>40%</span></div><div><span>Exam</span><span>60%</span></div>"
    ),
    "alternate lines": "<p>40%<p>Essay<p>60%<p>Exam<p>Reading",
    "records": "<h3>Essay</h3><p>Length: 2,000 words<p>Weight: 40%<h3>Exam</h3><p>Two hours.<p>Weight: 60%",
    "headings": "<h3>Essay (40%)</h3><p>Half, or 50%, is for style.<h3>Exam (60%)</h3>",
    "run-in headings": "<p><b>Essay (40%).</b> Late essays lose 5% a day.<p><b>Exam (60%)</b> Two hours.",
    "run-in headings, weight in prose": (
        "<p><b>Essay.</b> Pick a text. This counts for 40% of your grade."
        "<p><b>Exam:</b> It is worth 60% of the final grade."
    ),
    "headings, weight in prose": (
        "<h3>Essay</h3><p>It will count for 40% of your grade.<h3>Exam</h3><p>Worth 60%."
    ),
    "weight after a description": (
        "<ul><li>Essay: you will write on one of the set texts (40%)"
        "<li>Exam: this is held in June. (60%)</ul>"
    ),
    "columns": (
        "<pre>Essay ......... 40%\nExam            60%\n               ----\nTotal          100%</pre>"
    ),
    "columns side by side": "<pre>Essay  40%    A  90-100%\nExam   60%    B  80-89%</pre>",
    "columns with dates": "<pre>Essay   Oct 3    40%\nExam    Dec 12   60%</pre>",
    "one line": "<p>Essay 40% Exam 60%",
    "one line in brackets": "<p>Essay (40%) Exam (60%)",
    "one line with a label": "<h1>Torts</h1><p>Assessment: 40% Essay, 60% Exam",
    "one cell": (
        "<h1>Torts</h1><table><tr><td>Credits<td>20<tr><td>Assessment<td>Essay 40 %; Exam 60 %</table>"
    ),
    "points": "<ul><li>Essay: 200 points<li>Exam: 300 points<li>Total: 500 points</ul>",
    "points run together": "<p>Essay 200 pts. Exam 300 pts. Total 500 pts.",
    "points in headings": (
        "<p>There are 500 points in all.<h3>Essay (200 points)</h3><p>Long.<h3>Exam (300 points)</h3>"
    ),
    "points and percent": "<p>Essay: 200 points (40%)<p>Exam: 300 points (60%)",
    "formula": "<p>Grade = 0.4 * Essay + 0.6 * Exam",
    "formula in percent": "<p>Final grade = 40% × Essay + 60% × Exam",
    "sign first": "<p>Essay: %40<p>Exam: %60",
    "struck out": "<ul><li>Essay: <del>30%</del> 40%<li>Exam<sup>1</sup>: 60%</ul>",
    "hidden": "<ul hidden><li>Quiz: 50%<li>Lab: 50%</ul><ul><li>Essay: 40%<li>Exam: 60%</ul>",
    "given twice": "<ul><li>Essay: 40%<li>Exam: 60%</ul><h3>Essay (40%)</h3><p>Long.<h3>Exam (60%)</h3>",
    "alternatives": "<p>Essay 40%<br>Exam 60%<p>Or, if it is better for you:<p>Essay 20%<br>Exam 80%",
    "alternatives in one line": "<p>Essay 40%, Exam 60% or Essay 20%, Exam 80%",
    "with a nested rubric": "<ul><li>Essay: 40%<ul><li>Draft: 30%<li>Final essay: 70%</ul><li>Exam: 60%</ul>",
    "with parts in brackets": "<p>Essay: 40% (draft 10%, final version 30%)<p>Exam: 60%",
    "with a pass mark": "<p>Essay 40%<p>Exam 60%<p>You need at least 50% in the exam to pass.",
    "with a zero in passing": "<p>Essay: 40%<br>Exam: 60%<p>Be honest.<p>A copied quiz is worth 0%.",
    "with a hurdle": "<ul><li>Essay: 40%<li>Exam: 60%, of which you must score 45%</ul>",
    "with a grade scale": "<p>Essay 40%<br>Exam 60%<br>A 90%<br>B 80%<br>C 70%",
    "with a resit": "<h2>Resit</h2><p>Exam: 100%<h2>Assessment</h2><p>Essay: 40%<p>Exam: 60%",
    "with a resit that a sentence leads in to": (
        "<p>En la convocatoria extraordinaria hay dos pruebas. La nota será:"
        "<ul><li>Examen práctico: 30%<li>Examen final: 50%<li>Tareas: 20%</ul>"
        "<h2>Evaluación</h2><p>Essay: 40%<p>Exam: 60%"
    ),
    "after a project's marking": (
        "<h2>Project</h2><ul><li>Proposal 20%<li>Report 80%</ul>"
        "<h2>Grades</h2><ul><li>Essay 40%<li>Exam 60%</ul>"
    ),
    "half in a table": "<table><tr><td>Essay<td>40%</table><p>Exam (60% of the final grade)",
}


@pytest.mark.parametrize("html", LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_gives_the_same_tasks(html):
    assert weights(html) == "Essay=40; Exam=60"


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        (
            "Your grade is based on homework (30%), a midterm (30%), and a final exam (40%).",
            "homework=30; midterm=30; final exam=40",
        ),
        (
            "Quizzes make up 20%, the essay 30%, and the other 50% comes from the exam.",
            "Quizzes=20; essay=30; exam=50",
        ),
        (
            "Grades are 25% for labs, 25% for the midterm and 50% for the final.",
            "labs=25; midterm=25; final=50",
        ),
        ("The essay is worth 40% of your final grade. The exam is worth 60%.", "essay=40; exam=60"),
        (
            "40% of the grade is determined by homework, and 60% by the final exam.",
            "homework=40; final exam=60",
        ),
        ("There are two exams. Each exam is worth 30%. Homework accounts for 40%.", "exam=60; Homework=40"),
        (
            "There will be three tests, each worth 20%, and a final exam worth 40%.",
            "three tests=60; final exam=40",
        ),
        (
            "Two midterms at 25% each, homework 20%, and the final 30%.",
            "Two midterms=50; homework=20; final=30",
        ),
        (
            "The midterm and final exam are worth 30% each and homework is worth 40%.",
            "midterm and final exam=60; homework=40",
        ),
        (
            "The midterm and the final will count for 30% and 50%, respectively. Homework is 20%.",
            "midterm=30; final=50; Homework=20",
        ),
        (
            "One 2,500-word essay (40%) and a two-hour written examination (60%)",
            "One 2,500-word essay=40; two-hour written examination=60",
        ),
        ("The unit is assessed by a dissertation (100%).", "dissertation=100"),
        ("Examen final (60 %) et contrôle continu (40 %).", "Examen final=60; contrôle continu=40"),
        ("Die Note besteht zu 70 % aus der Klausur und zu 30 % aus dem Referat.", "Klausur=70; Referat=30"),
        (
            "El examen final vale el 60% de la nota final y las prácticas el 40%.",
            "examen final=60; prácticas=40",
        ),
        ("平时作业占30%，期末考试占总成绩的70%。", "平时作业=30; 期末考试=70"),
        ("レポート（40％）、期末試験（60％）", "レポート=40; 期末試験=60"),
        ("중간고사 30%, 기말고사 40%, 과제 30%", "중간고사=30; 기말고사=40; 과제=30"),
    ],
)
def test_names_are_found_in_prose(sentence, expected):
    assert weights(f"<p>{sentence}") == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Coursework 40%|Quiz 10%|Essay 30%|Exam 60%", "Quiz=10; Essay=30; Exam=60"),
        ("Exam 50%|Quiz 25%|Essay 25%", "Exam=50; Quiz=25; Essay=25"),
        ("Labs 40%|Exams 60% (midterm 20%, final 40%)", "Labs=40; midterm=20; final=40"),
        ("Labs 40%|Exams (60%): midterm 20%, final 40%", "Labs=40; midterm=20; final=40"),
        ("Coursework 40%, exam 60%|In detail|Quiz 15%|Essay 25%|Exam 60%", "Quiz=15; Essay=25; Exam=60"),
        ("Labs 40% (8 at 5% each)|Exam 60%", "Labs=40; Exam=60"),
        ("Labs (8 at 5% each): 40%|Exam: 60%", "Labs=40; Exam=60"),
        ("Labs: 8 x 5% = 40%|Exam: 60%", "Labs=40; Exam=60"),
        ("Labs: 5% each, for a total of 40%|Exam: 60%", "Labs=40; Exam=60"),
        ("Quizzes (4): 10% each|Exam: 60%", "Quizzes (4)=40; Exam=60"),
        ("Quizzes: 5% each|Essay: 20%|Exam: 60%", "Quizzes=20; Essay=20; Exam=60"),
        ("Quizzes: 3% each|Essay: 20%|Exam: 60%", "Quizzes=None; Essay=20; Exam=60"),
        ("Quizzes: 10-20%|Essay: 20%|Exam: 60%", "Quizzes=None; Essay=20; Exam=60"),
        ("Test 1 - 12.5%|Test 2 - 12.5%|Exam - 75%", "Test 1=12.5; Test 2=12.5; Exam=75"),
        ("Quiz (15%)|Weekly.|Essay (30%)|Long.|Exam (60%)", "Quiz=15; Essay=30; Exam=60"),
        ("Getting to know you: 5%|Essay: 35%|Exam: 60%", "Getting to know you=5; Essay=35; Exam=60"),
        ("40% Essay, in class on 4/18|60% Exam", "Essay=40; Exam=60"),
        ("Essay (40) [LO 1,2]|Exam (60) [LO 3]", "Essay=40; Exam=60"),
        ("Quiz 20%|Project: talk and report (5% / 25%)|Exam 50%", "Quiz=20; Project=30; Exam=50"),
        ("20% Quiz|10+10% Projects|60% Exam", "Quiz=20; Projects=20; Exam=60"),
        ("2x Midterms - 20% each|Exam - 60%", "2x Midterms=40; Exam=60"),
        ("40% Mid - term quiz|60% Exam", "Mid - term quiz=40; Exam=60"),
        ("Quiz (10 - 20%)|Essay (20%)|Exam (60%)", "Quiz=None; Essay=20; Exam=60"),
        ("Essay (on one of the set texts, with a short talk): 40%|Exam: 60%", "Essay=40; Exam=60"),
        ("Two essays (20% percent each)|Exam (60%)", "Two essays=40; Exam=60"),
        ("小组项目 (40%)|课堂参与 (10%)|期末考试 (50%)", "小组项目=40; 课堂参与=10; 期末考试=50"),
        ("Essay 30%|Midterm 30% or 0%|Exam 40% or 70%", "Essay=30; Midterm=30; Exam=40"),
        ("Essay 30%|Midterm 10% or 20%|Exam 50%", "Essay=30; Midterm=None; Exam=50"),
        ("Quizzes (lowest score dropped): 40%|Exam: 60%", "Quizzes (lowest score dropped)=40; Exam=60"),
        (
            "Data reduction project 40%|Supplementary essay 60%",
            "Data reduction project=40; Supplementary essay=60",
        ),
        ("Labs 60%|Exams 40%|10% for each test|20% for the final|Extra", "Labs=60; Exams=40"),
        ("<b>Labs</b>|Weekly.|Total: 40%|<b>Exam</b>|Total: 60%", "Labs=40; Exam=60"),
        ("Grading and homework: the final exam will count for 100%.", "final exam=100"),
        ("The quiz is worth 100 points and the exam 200 points.|There are 1000 points in all.", ""),
        ("Labs 250 points|Essay 400 points|Exam 450 points|You can earn 1000 points.", ""),
        (
            "Each lab is worth 10 points. The labs are worth 200 points.|Exam: 300 points|Total: 500",
            "labs=40; Exam=60",
        ),
        ("Labs 250|Exams 750|Total points possible 1000", "Labs=25; Exams=75"),
        ("Essay 50%|End of course exam 50%", "Essay=50; End of course exam=50"),
        ("Quiz 15%|Essay 30%|Exam 60%", "Quiz=15; Essay=30; Exam=60"),
        ("Each is worth 10%.|Essay 40%|Exam 60%", "Essay=40; Exam=60"),
        ("Labs 40%|Exams with optional retake 60%", "Labs=40; Exams with optional retake=60"),
        ("Essay due (40%)|Exam (60%)", "Essay=40; Exam=60"),
        ("Labs 60%|Exams (midterm 15% and final 25%) 40%", "Labs=60; Exams (midterm 15% and final 25%)=40"),
        ("Essay 40%|Exam 60%|Extra credit 3%", "Essay=40; Exam=60; Extra credit=3"),
        ("Sketchbook 20%|Field trip 20%|Final exam 60%", "Sketchbook=20; Field trip=20; Final exam=60"),
        ("Homework (no late work) 40%|Make-up policy: none|Exam 60%", "Homework (no late work)=40; Exam=60"),
        ("Homework average: 40%|Final exam score: 60%", "Homework average=40; Final exam=60"),
        ("4 quizzes @ 25 points each|Essay 100 points|Exam 200 points", "4 quizzes=25; Essay=25; Exam=50"),
    ],
)
def test_tasks_are_told_from_the_lines_around_them(lines, expected):
    assert weights(lines.replace("|", "<br>")) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<ul><li>Essay, due 3 May 2027 – 40%<li>Exam: 60% (due Week 13)</ul>",
        "<h3>Essay</h3><p>Due date: 3 May 2027<p>Weight: 40%<h3>Exam</h3><p>Weight: 60%<p>Due: Week 13",
    ],
)
def test_a_due_date_is_kept_apart_from_the_name(html):
    assert [(task.name, task.due) for task in tasks(html)] == [("Essay", "3 May 2027"), ("Exam", "Week 13")]


def test_a_category_is_not_given_beside_its_own_parts():
    html = "<ul><li>Coursework (50%)<ul><li>Essay (30%)<li>Quiz (20%)</ul><li>Exam (50%)</ul>"
    assert weights(html) == "Essay=30; Quiz=20; Exam=50"


OTHERS = {
    "formula sheet": (
        "<table><tr><td>Parameter<td>The 100% interval<td>Test statistic<tr><td>Mean<td>x + 2s<td>Z = p1 - p2"
    ),
    "the whole assessment": "<p>The total assessment comprises 100%.",
    "penalties": "<ul><li>Homework one day late: 10%<li>Homework two days late: 30%<li>After that: 60%</ul>",
    "what each grade takes": (
        "<table><tr><th>Grade<th>Quizzes<th>Homework<tr><td>B<td>Earn 75% of the points<td>Earn 80% of them"
        "<tr><td>A<td>Earn 85% of the points<td>Earn 90% of them</table>"
    ),
    "grade scale": "<p>A: 90%<br>B: 80%<br>C: 70%",
    "grade distribution": "<p>A 20%, B 50%, C 30%",
    "rubric": "<ul><li>Correctness: 60%<li>Style: 20%<li>Tests: 20%</ul>",
    "rubric by its heading": "<h2>Rubric</h2><ul><li>Report: 60%<li>Presentation: 40%</ul>",
    "marking of a project": (
        "<h1>Project</h1><h2>Grading</h2><ul><li>Proposal: 10%<li>Report: 60%<li>Presentation: 30%</ul>"
    ),
    "marking of a project, by section": (
        "<h2>Research paper</h2><h3>Evaluation</h3><p>Proposal 10%<br>Draft paper 30%<br>Final paper 60%"
    ),
    "marking of a project, by its lead-in": (
        "<p>The project is graded as follows:<ul><li>Proposal: 10%<li>Report: 60%<li>Presentation: 30%</ul>"
    ),
    "parts of a homework": (
        "<h1>Homework 3</h1><p>Exercise 1 (20 points)<p>Exercise 2 (30 points)<p>Exercise 3 (50 points)"
    ),
    "parts of an exam": "<h1>Final exam</h1><p>Multiple choice: 40%<p>Essay: 60%",
    "pass marks": "<p>To pass you need 50% on the exam and 50% on the homework.",
    "minimums": "<p>Exam: at least 40%<br>Homework: minimum 60%",
    "one task of several": "<p>The essay is worth 40% of your grade.",
    "two tasks of several": "<p>Essay: 20%<br>Quiz: 10%",
    "a worked example": (
        "<p>For example, a student who has done well in the first weeks, and has kept up with all of the "
        "reading that is set for the seminars, may get a quiz (20%) and an exam (80%)."
    ),
    "averages to reach": "<p>Get at least an average of 50% in exams and at least an average of 50% in labs.",
    "an exercise's example": "<p>Assume that a class is graded so:<ul><li>Midterm 40%<li>Exam 60%</ul>",
    "an average to keep": "<p>Work out the mark you can get on the final exam to keep an average of 100%.",
    "a Spanish resit": "<h2>Evaluación extraordinaria</h2><ul><li>Tareas: 40%<li>Examen final: 60%</ul>",
    "a resit": "<p>The supplemental exam counts for 100%.",
    "full marks": "<p>If you attend every lab, your attendance is 100%.",
    "marks": "<h2>My results</h2><p>Quiz 1: 45%<br>Midterm exam: 55%",
    "averages": "<h2>News</h2><p>The midterm average was 48% and the final exam average was 52%.",
    "workload": "<h2>Workload</h2><p>Lectures 20%, tutorials 10%, independent study 60%, exam 10%",
    "budget": "<h1>Annual report</h1><p>We spent 60% on projects and 40% on workshops.",
    "data split": "<h1>Model evaluation</h1><p>Training: 80%<br>Test: 20%",
    "survey": "<h1>Survey</h1><p>60% of students prefer exams, and 40% of students prefer essays.",
    "fabric": "<h1>Final sale</h1><p>60% cotton, 40% polyester",
}


@pytest.mark.parametrize("html", OTHERS.values(), ids=OTHERS)
def test_other_text_gives_no_tasks(html):
    assert weights(html) == ""


def test_a_heading_may_be_in_plain_type():
    html = "<h1>Rhetoric</h1><p>Course grading procedure<p>Work hard."
    html += "<ul><li>Mini-folio (40%)<li>Participation (35%)<li>Workshops (25%)</ul>"
    assert weights(html) == "Mini-folio=40; Participation=35; Workshops=25"
    assert weights(html.replace("Course grading procedure", "")) == ""


FORMS = [
    "<li>{n}: {w}%",
    "<p>{w}% {n}",
    "<h3>{n} ({w}%)</h3><p>Late work loses 5% a day.",
    "<dt>{n}<dd>{w}%",
    "{n} ({w}%), ",
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(FORMS), st.sets(st.integers(1, 99), min_size=1, max_size=7))
def test_any_split_of_100_is_read_in_any_form(form, cuts):
    edges = [0, *sorted(cuts), 100]
    expected = [(f"Quiz {i + 1}", edges[i + 1] - edges[i]) for i in range(len(edges) - 1)]
    found = tasks("".join(form.format(n=name, w=weight) for name, weight in expected))
    assert [(task.name, read_percent(task.weighting)) for task in found] == expected


PIECES = (
    "Exam |two quizzes |50%|25% each|100 points|0.5*|(|)|: |, | is worth |Total |Weight: |due 3 May|0"
    "|<br>|<b>|<h3>|<td>|<pre>|\n"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES.split("|")), max_size=20).map("".join))
def test_any_text_gives_named_tasks_or_none(html):
    assert all(task.name and 0 <= (task.share or 0) <= 100 for task in tasks(html))
