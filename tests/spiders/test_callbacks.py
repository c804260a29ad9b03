"""The spiders' callbacks, on cassettes recorded from `scrapy demo --serve --port 8765`."""

from crawler_project.pipelines.assessments import CleanTask, FillWeight
from crawler_project.spiders.idspider import IdSpider
from crawler_project.spiders.linkspider import LinkSpider
from crawler_project.spiders.sitemapspider import SitemapSpider
from crawler_project.spiders.unitguide import UnitGuideSpider
from tests.replay import replay

SITE = "http://127.0.0.1:8765"


def test_linkspider_reads_a_page():
    (row,) = LinkSpider(seed=SITE).parse_page(replay("practice", SITE + "/news"))
    assert (row.url, row.status) == (SITE + "/news", 200)
    assert row.title.startswith("News")
    assert "points" in row.text
    assert "<" not in row.text


def test_sitemapspider_reads_own_fields():
    spider = SitemapSpider(seed=SITE, each="tr.story", **{"field.link": ".title a::attr(href)"})
    rows = list(spider.parse_page(replay("practice", SITE + "/news")))
    assert len(rows) == 6
    assert all(row["link"].startswith(SITE) for row in rows)


def test_idspider_reads_a_record():
    (row,) = IdSpider(template=SITE + "/view/{id}").parse_page(replay("practice", SITE + "/view/1"))
    assert row.title.split(" · ")[0] in row.text


def test_unitguide_reads_a_guide():
    tasks = UnitGuideSpider().parse_page(replay("practice", SITE + "/unit_offerings/101/unit_guide"))
    tasks = [FillWeight().process_item(CleanTask().process_item(task)) for task in tasks]
    assert [(task.unit_code, task.name, task.weight_percent) for task in tasks] == [
        ("COMP249", "Web Application Design", 5),
        ("COMP249", "Workshop exams", 16),
        ("COMP249", "Web Application", 20),
        ("COMP249", "Report", 14),
        ("COMP249", "Exam", 45),
    ]
