from crawler_project.content.extraction import Plan, extract
from crawler_project.politeness.placeholders import Placeholders
from crawler_project.store.patterns import Tally
from tests.endless import html, prose
from tests.pages import snapshot

URL = "http://site.test/r?id=7"


def read(*lines):
    return extract(snapshot(html(*lines)), Plan())


def test_a_placeholder_has_little_but_its_title_and_the_template_of_its_kind():
    placeholders, tally = Placeholders(), Tally("site.test", "/r?id=*")
    menu = prose("menu")
    assert placeholders.admit(URL, read("Wren", menu, "Withdrawn"), tally)
    assert placeholders.admit(URL, read(prose("title"), menu, "Not published yet"), tally)
    assert not placeholders.admit(URL, read("Rook", menu, prose("copy")), tally)


def test_each_fruitful_page_of_a_kind_pays_for_a_thousand_placeholders():
    placeholders, tally, page = Placeholders(), Tally("site.test", "/r?id=*", fruitful=1), read("Withdrawn")
    assert sum(placeholders.admit(URL, page, tally) for _ in range(1500)) == 1000
    tally.fruitful = 2
    assert sum(placeholders.admit(URL, page, tally) for _ in range(1500)) == 1000
