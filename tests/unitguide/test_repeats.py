import pytest

from crawler_project.store.store import Store
from crawler_project.unitguide.guide import Guide
from crawler_project.unitguide.repeats import is_repeat
from crawler_project.unitguide.tasks import Task
from crawler_project.unitguide.unit import Unit


@pytest.fixture
def repeats(tmp_path):
    store = Store.open(tmp_path, "write")

    def repeats(url, code="", year="", referrer="/", weights=(40, 60)):
        guide = Guide(Unit(code, "", year, ""), tuple(Task("Exam", f"{weight}%") for weight in weights))
        return is_repeat(store, guide, url, referrer, is_document=url.endswith((".pdf", ".docx")))

    yield repeats
    store.close()


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ({"url": "/b.pdf", "code": "BIO101", "weights": (60, 40)}, True),
        ({"url": "/b.pdf", "referrer": "/a.html"}, True),
        ({"url": "/a.pdf"}, True),
        ({"url": "/b.pdf"}, False),
        ({"url": "/b.pdf", "code": "LAW101", "referrer": "/a.html"}, False),
        ({"url": "/b.pdf", "code": "BIO101", "year": "2025"}, False),
        ({"url": "/b.pdf", "code": "BIO101", "weights": (50, 50)}, False),
        ({"url": "/b.html", "code": "BIO101"}, False),
    ],
)
def test_a_document_repeats_a_page_only_if_they_are_of_one_offering(repeats, second, expected):
    assert not repeats("/a.html", "BIO101", "2026")
    assert repeats(**second) is expected


def test_the_document_may_come_first_and_does_not_repeat_itself_on_resume(repeats):
    assert [repeats(url, "BIO101") for url in ("/a.pdf", "/a.pdf", "/b.html", "/c.docx")] == [
        False,
        False,
        True,
        True,
    ]
