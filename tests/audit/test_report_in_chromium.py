"""The report's script, in a real browser."""

import csv
import os

import pytest

from crawler_project.rendering.addon import find_chromium
from tests.audit.sites import good_page
from tests.runner import Runner

ORIGIN = "http://folder.localhost"
HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of a second audit. One page has 150 broken links, and every page has a broken one in its footer."""
    scrapy = Runner(tmp_path_factory.mktemp("report"))
    text = HOSTILE.replace("<", "&lt;")
    footer = f'<a href="/gone-footer">=1+1 {text}</a>'
    many = [f"/missing/{number}" for number in range(150)]
    scrapy.write("site/index.html", good_page("home", "/blog/a.html", "/blog/b.html", "/mended", body=footer))
    scrapy.write("site/blog/a.html", good_page("a", *many, "b.html", body=footer))
    scrapy.write("site/blog/b.html", good_page("b", "/" + "long" * 100, body=footer, title=text))
    scrapy.run("audit", "./site")
    scrapy.write("site/index.html", good_page("home", "/blog/a.html", "/blog/b.html", "/newly", body=footer))
    scrapy.run("audit", "./site")
    return (scrapy.folder / "report.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api")
    if not (path := find_chromium(os.environ.get("CHROMIUM_PATH"))):
        pytest.skip("no Chromium: install it, and the extra crawler_project[chromium]")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def tab(browser, report):
    """At the width of a phone. It must raise no error, break no policy and load nothing."""
    tab, troubles = browser.new_page(viewport={"width": 360, "height": 800}), []
    for event in ("pageerror", "console", "dialog"):
        tab.on(event, lambda trouble: troubles.append(trouble))
    tab.on("request", lambda request: request.url.startswith("http") and troubles.append(request))
    tab.goto(report)
    yield tab
    assert tab.evaluate("document.documentElement.scrollWidth") == 360
    assert tab.locator("img").count() == 0
    tab.close()
    assert troubles == []


def expect_status(tab, text):
    tab.locator("[role=status]:visible", has_text=text).wait_for()


def open_findings(tab):
    tab.get_by_role("link", name="Findings", exact=True).click()
    expect_status(tab, "155 findings, 153 causes")
    return tab.locator("#findings")


def test_it_opens_on_what_to_fix_first_and_one_bad_page_does_not_fill_that_list(tab):
    first = tab.locator("#overview details[open]").first.inner_text()
    assert "/gone-footer" in first
    assert "/newly" in first
    assert first.count("/missing/") == 2


def test_every_finding_can_be_reached(tab):
    view = open_findings(tab)
    view.get_by_role("button", name="Show more").click()
    assert view.locator(".list > li").count() == 153


def test_findings_are_searched_filtered_grouped_and_sorted(tab):
    view = open_findings(tab)
    view.get_by_label("Group by").select_option("page")
    expect_status(tab, "155 findings, 3 pages")
    view.get_by_label("Folder").select_option(label="/blog/")
    expect_status(tab, "153 findings, 2 pages")
    view.get_by_label("Search").fill("missing/14")
    expect_status(tab, "11 findings, 1 page")
    view.get_by_label("Group by").select_option("none")
    view.get_by_label("Sort by").select_option("url")
    tab.reload()
    assert view.locator(".list > li a").first.inner_text() == "/missing/14"
    view.get_by_label("Check").select_option("warning")
    expect_status(tab, "0 findings")


@pytest.mark.parametrize(("change", "url"), [("new", "/newly"), ("fixed", "/mended")])
def test_what_is_new_and_what_is_fixed(tab, change, url):
    tab.locator(".tiles").get_by_role("link", name=change).click()
    expect_status(tab, "1 finding")
    assert url in tab.locator("#findings .list").inner_text()


def test_the_download_has_the_chosen_findings_and_no_formula(tab):
    view = open_findings(tab)
    view.get_by_label("Search").fill("footer")
    expect_status(tab, "3 findings, 1 cause")
    with tab.expect_download() as download:
        view.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [(row["url"], row["text"]) for row in rows] == [(f"{ORIGIN}/gone-footer", f"'=1+1 {HOSTILE}")] * 3


def test_a_page_is_looked_up_by_keyboard_and_opens_to_its_facts_path_and_links(tab):
    tab.get_by_role("link", name="Pages", exact=True).press("Enter")
    expect_status(tab, "3 pages")
    tab.keyboard.press("Tab")
    tab.keyboard.type("onerror")
    expect_status(tab, "1 page and 0 other URLs")
    tab.locator("#pages").get_by_role("link", name="/blog/b.html").press("Enter")
    view = tab.locator("#page")
    view.get_by_text("Links out").wait_for()
    assert HOSTILE in view.locator("dl").inner_text()
    assert view.locator(".path li").all_inner_texts() == ["/", "/blog/b.html"]
    assert "“to b.html”" in view.locator("section", has_text="Links in").inner_text()
    assert HOSTILE in view.locator("section", has_text="Links out").inner_text()
    tab.go_back()
    expect_status(tab, "1 page and 0 other URLs")


def test_groups_open_for_printing(tab):
    view = open_findings(tab)
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert view.locator("details[open] li").count() == 3
