import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler_project.unitguide.guide import may_be_guide, read_guide
from crawler_project.unitguide.tasks import Task
from crawler_project.unitguide.unit import Unit
from tests.pages import document

UNIT = {"code": "ABC1000", "title": "Rivers &amp; Coasts", "implementation_year": "2026"}


def page(data):
    return f'<div id=__next></div><script id="__NEXT_DATA__" type="application/json">{data}</script>'


def entry(**content):
    html = page(json.dumps({"props": {"pageProps": {"pageContent": UNIT | content}}}))
    return read_guide(document(html)) if may_be_guide(html, "") else None


def test_macquaries_shape():
    task = {
        "assessment_title": "Essay",
        "weight": "100",
        "hurdle_task": "true",
        "individual": {"label": "Group"},
    }
    guide = entry(assessments=[task])
    assert guide.unit == Unit("ABC1000", "Rivers & Coasts", "2026", "")
    assert guide.tasks == (Task("Essay", "100%", hurdle="Yes", group="Group"),)


def test_monashs_shape_gives_each_offering_its_own_scheme():
    def task(name, weight, offerings):
        return {
            "name": name,
            "weight": weight,
            "hurdle_type": {"label": None},
            "offerings_formatted": offerings,
        }

    tasks = entry(
        assessments=[
            task("Essay", 40, "<p>Applies to all offerings</p>"),
            task("Exam", 60, "<p>First semester</p><p>Summer</p>"),
            task("Project", 60, "<p>Second semester</p>"),
        ]
    ).tasks
    assert [(task.session, task.name, task.weighting) for task in tasks] == [
        ("First semester; Summer", "Essay", "40%"),
        ("First semester; Summer", "Exam", "60%"),
        ("Second semester", "Essay", "40%"),
        ("Second semester", "Project", "60%"),
    ]


def test_unsws_shape():
    tasks = [{"assessment_name": "Labs", "weighting": "30"}, {"assessment_name": "Exam", "weighting": "70"}]
    guide = entry(hb_assessments=[{"delivery_variation": {"name": "In person"}, "assessments": tasks}])
    assert guide.tasks == (Task("Labs", "30%"), Task("Exam", "70%"))


def test_a_unit_without_tasks_is_a_guide_and_a_degree_is_not():
    assert entry(assessments=[]).tasks == ()
    assert entry() is None


@pytest.mark.parametrize(
    "data", ["", '{"assessments"', '["assessments"]', '{"props": "assessments"}', "[" * 5000]
)
def test_other_data_is_no_entry(data):
    assert read_guide(document(page(data))) is None


KEYS = st.sampled_from(["name", "weight", "offerings", "assessments", "label", "delivery_variation"])
VALUES = st.recursive(
    st.sampled_from([None, True, 60, "70", "1.2.3", "Exam", "<frameset>"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(VALUES)
def test_any_data_gives_named_tasks_or_none(value):
    assert all(task.name for task in entry(assessments=value, hb_assessments=value).tasks)


def test_a_field_that_a_parser_would_take_gigabytes_for_is_passed_over():
    fonts = "".join(f"<p><font color={number}>x" for number in range(6000)).replace("<", "\\u003c")
    data = json.dumps({"props": {"pageProps": {"pageContent": UNIT | {"title": "FONTS", "assessments": []}}}})
    assert read_guide(document(page(data.replace("FONTS", fonts)))).unit == Unit("ABC1000", "", "2026", "")
