import pytest

from crawler_project.content.not_found import says_not_found

MENU = "Home\nShop\nAbout us\n" * 50
ARTICLE = "The status code says that the server has no current representation of the resource. " * 9


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Page not found – Wren Shop", MENU),
        ("Wren Shop | Error 404", MENU),
        ("404 Not Found", ""),
        ("Seite nicht gefunden", MENU),
        ("ページが見つかりません", MENU),
        ("Wren Shop", "Home\nSorry, the page /old/17 could not be found."),
        ("Wren Shop", "The requested URL /x was not found on this server."),
        ("Stories", "There is no story 4."),
        ("Stories", "No such record"),
    ],
)
def test_notices(title, text):
    assert says_not_found(title, text)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("404 Not Found - HTTP", ARTICLE),
        ("Room 404", "Seats 12"),
        ("Record 404", "404"),
        ("How to fix file not found errors", MENU),
        ("Survey 7", "Status: not found"),
        ("Wrens", "Wrens are not found in deserts."),
        ("Search", f"Nothing found\n{MENU}"),
    ],
)
def test_pages_that_only_mention_it(title, text):
    assert not says_not_found(title, text)
