import pytest

from crawler_project.audit.accepted import Accepted
from crawler_project.refusal import WrongArguments
from crawler_project.store.findings import Issue

LINK = Issue("broken_link", "http://a.test/x?q=[1]", "HTTP 404", "http://a.test/", "text")


def accepted(tmp_path, text):
    (tmp_path / "known.csv").write_text(text, encoding="utf-8", newline="")
    return Accepted(tmp_path / "known.csv")


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("check,url,referrer\nbroken_link,http://a.test/x?q=[1],http://a.test/\n", True),
        ("check,url,referrer\nbroken_link,http://a.test/x?q=[1],http://a.test/other\n", False),
        ("\ufeffCheck;URL\r\nbroken_link;\r\n", True),
        ('"check", "url"\nbroken_*, "*/x?q=[1]"\n', True),
        ("check\turl\n\t*/x?q=1\n", False),
        ("check,url\n,\n\n", False),
        ("", False),
    ],
)
def test_a_finding_is_accepted_if_every_cell_of_a_row_matches(tmp_path, text, holds):
    assert accepted(tmp_path, text).holds(LINK) == holds


@pytest.mark.parametrize(
    ("text", "message"),
    [("http://a.test/x\n", "starts with check"), ("check\norphan\nbroken\n", "csv:3: there is no check")],
)
def test_a_file_that_would_accept_nothing_by_mistake_is_refused(tmp_path, text, message):
    with pytest.raises(WrongArguments, match=message):
        accepted(tmp_path, text)
