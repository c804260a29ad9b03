import pytest

from crawler_project.content.extraction import Plan, extract
from crawler_project.content.novelty import Memory, Novelty
from tests.pages import snapshot

SITE = "http://site.test"
PIXEL = '<img src="/count?page={}" width="1">'


def judge(memory, path, html, site=SITE):
    page = snapshot(html)
    return memory.novelty(site + path, extract(page, Plan()), page.body)


@pytest.mark.parametrize(
    ("first", "path", "second", "novelty"),
    [
        ("<p>Wren<p>Heron", "/b", "<p>Heron<p>Wren", Novelty.SEEN),
        ("<p>Wren<p>Heron", "/b", "<p>Wren<p>Otter", Novelty.NEW),
        ("<p>Made on 3 May 2026, 12:01", "/b", "<p>Made on 4 June 2027, 09:30", Novelty.SEEN),
        ("<p>Diary 2026/5", "/b", "<p>Diary 2027年6月", Novelty.SEEN),
        ("<p>Part 4711-12", "/b", "<p>Part 4712-12", Novelty.NEW),
        ("<p>Record 1", "/?id=2", "<p>Record 2", Novelty.ECHO),
        ("<p>Record 1", "/?id=2", "<p>Record 3", Novelty.NEW),
        ("<li>4<li>7<li>5", "/?id=2", "<li>5<li>4<li>7", Novelty.NEW),
        ("Photo<img src=a.jpg>", "/?id=2", "Photo<img src=b.jpg>", Novelty.NEW),
        ("Wren" + PIXEL.format("a"), "/b", "Wren" + PIXEL.format("b"), Novelty.SEEN),
        ("<script>show(1)</script>", "/b", "<script>show(2)</script>", Novelty.NEW),
    ],
)
def test_a_second_page(first, path, second, novelty):
    memory = Memory()
    assert judge(memory, "/?id=1", first) is Novelty.NEW
    assert judge(memory, path, second) is novelty


def test_sites_are_apart_and_a_saved_memory_is_the_same():
    judge(memory := Memory(), "/a", "Wren")
    assert judge(Memory(newer=memory.unsaved), "/b", "Wren") is Novelty.SEEN
    assert judge(memory, "/b", "Wren", site="http://other.test") is Novelty.NEW


def test_a_word_is_not_mistaken_for_a_part_of_a_url():
    memory = Memory()
    judge(memory, "/?a=b", " ".join("0123456789"))
    assert {judge(memory, f"/event/{n}", f"Event {n}") for n in range(10)} == {Novelty.ECHO}
