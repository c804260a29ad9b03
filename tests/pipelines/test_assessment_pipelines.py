from types import SimpleNamespace

import pytest

from crawler_project.items import Assessment, Page
from crawler_project.pipelines.assessments import CleanTask, FillDue, FillWeight


def process(item, **spider):
    crawler = SimpleNamespace(spider=SimpleNamespace(**spider))
    for pipeline in (CleanTask(), FillWeight(), FillDue.from_crawler(crawler)):
        item = pipeline.process_item(item)
    return item


def task(**fields):
    return Assessment(**{"name": "Exam", "weighting": "5%", "url": "http://a.test:81/guide"} | fields)


def test_texts_lose_padding_and_invisible_characters():
    assert process(task(name="\n Final\u00a0 ex\u00adam\u200b ")).name == "Final exam"


@pytest.mark.parametrize(
    ("weighting", "share", "expected"),
    [("5.0%", None, "5"), ("0%", None, "0"), ("Each 5%", None, "None"), ("50", 25.0, "25"), ("0", 0.0, "0")],
)
def test_the_weight_is_the_tables_share_or_the_printed_percentage(weighting, share, expected):
    assert str(process(task(weighting=weighting, weight_percent=share)).weight_percent) == expected


@pytest.mark.parametrize(
    ("spider", "expected"),
    [({"day_first_sites": {"a.test:81"}}, "2026-11-06"), ({"day_first_sites": {"b.test"}}, ""), ({}, "")],
)
def test_an_ambiguous_date_is_day_first_only_where_the_spider_says_so(spider, expected):
    assert process(task(due="06/11/2026"), **spider).due_date == expected


@pytest.mark.parametrize(("year", "expected"), [("2026", "2026-04-12"), ("2025-26", ""), ("", "")])
def test_a_date_without_a_year_takes_the_units(year, expected):
    row = process(task(due="Weeks 3 and 6, by 12 April", year=year))
    assert (row.due_date, row.due_weeks) == (expected, "3 6")


def test_other_items_pass_untouched():
    assert process({"name": " a "}) == {"name": " a "}
    assert process(Page(url="u", title=" a ")).title == " a "
