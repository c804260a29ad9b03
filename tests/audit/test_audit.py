import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.audit.sites import file, good_page, issues, run_audit, sitemap
from tests.runner import ROOT
from tests.server import Reply, page


def found(scrapy, origin, *words):
    return {(row["check"], row["url"]) for row in issues(scrapy, origin, *words)}


def test_a_clean_site_has_no_findings_and_nothing_unchecked(scrapy, serve):
    site = serve({"/logo.png": file("image/png"), "/list.pdf": file("application/pdf")})
    site.routes |= {
        "/": good_page("home", "/about#team", "/list.pdf", body='<img src="/logo.png" alt="Logo">'),
        "/about": good_page("about", "/", body='<h2 id="team">Team</h2>'),
        "/sitemap.xml": sitemap(site.url + "/", site.url + "/about"),
    }
    result = run_audit(scrapy, site.url, "--fail-on", "warning")
    assert result.status == 0
    assert not [row for row in issues(scrapy) if row["check"] != "slow_page"]
    assert "Not checked" not in result.stdout


def test_links_beyond_the_depth_limit_are_checked_and_not_followed(scrapy, serve):
    site = serve({"/": good_page("home", "/a", "/gone"), "/a": good_page("a", "/b")})
    result = run_audit(scrapy, site.url, "-a", "max_depth=0")
    assert result.status == 0
    assert ("broken_link", "/gone") in found(scrapy, site.url)
    assert "/b" not in site.paths
    assert "Read 1 page and checked 2 other URLs in " in result.stderr
    assert "Rows" not in result.stderr
    assert "/gone" not in result.stderr
    assert "The content and links of 1 page" in result.stdout


def test_check_links_0_asks_no_other_site_and_still_checks_the_sites_own_files(scrapy, serve):
    other = serve({})
    body = f'<img alt="" src="/gone.png"><img alt="" src="{other.url}/a.png">'
    body += f'<a rel=nofollow href="{other.url}/n">n</a>'
    site = serve({"/": good_page("home", f"{other.url}/", body=body)})
    result = run_audit(scrapy, site.url, "-a", "check_links=0")
    assert not other.log
    assert ("broken_asset", "/gone.png") in found(scrapy, site.url)
    assert "3 URLs skipped (scope)" in result.stdout


def test_a_site_that_gives_no_page_fails_and_gets_no_report(scrapy, serve):
    assert run_audit(scrapy, serve({}).url, "--fail-on", "error").status == 1
    assert not (scrapy.folder / "report.html").exists()


def test_a_plain_crawl_says_that_it_left_files_unchecked(scrapy, serve):
    site = serve({"/": good_page("home", "/gone.pdf", body='<img alt="" src="/gone.png">')})
    scrapy.crawl("linkspider", seed=site.url)
    result = scrapy.run("report", "--fail-on", "warning")
    assert result.status == 0
    assert "1 URL skipped (not HTML)" in result.stdout
    assert "1 embedded file" in result.stdout
    assert "no image, file or outside link was checked" in scrapy.run("report").stdout


def test_a_crawl_of_saved_pages_gives_no_all_clear(scrapy):
    scrapy.write("build/index.html", good_page("home", "gone.html"))
    scrapy.crawl("linkspider", seed="./build")
    assert "were not checked" in scrapy.run("report").stdout
    assert scrapy.run("report", "-o", "report.html").status == 0
    assert "The links between saved pages" in (scrapy.folder / "report.html").read_text()


def test_a_job_without_kept_pages_gets_the_checks_that_need_none(scrapy, serve):
    site = serve({"/": page("/gone", "/a"), "/a": page("/#nowhere")})
    scrapy.crawl("linkspider", seed=site.url, keep_pages=0)
    assert {("broken_link", "/gone"), ("title_duplicate", "/a")} <= found(scrapy, site.url)
    result = scrapy.run("report", "--fail-on", "error")
    assert result.status == 3
    assert "broken_fragment" in result.stdout.partition("Not checked:")[2]


def test_accepted_findings_are_left_out_and_any_other_fails(scrapy, serve):
    site = serve({"/": good_page("home", "/gone", "/old/1?a=[1]")})
    run_audit(scrapy, site.url)
    scrapy.run("report", "--table", "issues", "-O", "known.csv")
    assert scrapy.run("report", "--fail-on", "warning", "--accept", "known.csv").status == 0
    scrapy.write("some.csv", "check,url\nbroken_link,*/old/*?a=[1]\n")
    result = scrapy.run("report", "--fail-on", "error", "--accept", "some.csv")
    assert result.status == 3
    assert "/gone" in result.stdout
    assert "/old/" not in result.stdout
    assert "Accepted, and left out: 1 finding" in result.stdout


@pytest.mark.parametrize("job", [(), ("-s", "JOBDIR=job", "-a", "fresh=1")])
def test_a_second_audit_tells_what_is_new_and_fixed_even_when_the_first_job_is_gone(scrapy, serve, job):
    site = serve({"/": good_page("home", "/mended", "/unlinked", "/still")})
    run_audit(scrapy, site.url, *job)
    first = scrapy.job
    site.routes |= {"/": good_page("home", "/mended", "/still", "/newly"), "/mended": good_page("mended")}
    scrapy.write("slow.csv", "check\nslow_page")
    assert ": 1 new, 2 fixed" in run_audit(scrapy, site.url, *job, "--accept", "slow.csv").stdout
    if first != scrapy.job:
        shutil.rmtree(first)
    assert ": 1 new, 2 fixed" in scrapy.run("report", "--accept", "slow.csv").stdout


def test_a_finding_on_a_page_that_a_recrawl_did_not_reach_is_not_fixed(scrapy, serve):
    site = serve({"/": good_page("home", "/a", "/gone"), "/a": good_page("a", "/lost")})
    scrapy.crawl("linkspider", seed=site.url, out=None)
    site.routes["/"] = good_page("home", "/a")
    scrapy.crawl("linkspider", seed=site.url, max_pages=1, out=None)
    assert " new, 1 fixed" in scrapy.run("report", "--fail-on", "error").stdout


def test_if_no_outside_site_answers_the_links_are_not_blamed(scrapy, serve):
    others = [serve({}) for _ in range(5)]
    for other in others:
        other.down = True
    site = serve({"/": good_page("home", *(other.url for other in others))})
    assert run_audit(scrapy, site.url, "--fail-on", "error").status == 0
    assert sum(check == "unverified_link" for check, _ in found(scrapy, site.url)) == 5


@pytest.mark.parametrize(
    "words",
    [
        (),
        ("./nowhere",),
        (".",),
        ("site.test", "-o", "rows.csv"),
        ("site.test", "--fail-on", "all"),
        ("site.test", "-a", "keep_pages=0"),
        ("site.test", "-a", "clean_urls=1"),
    ],
)
def test_wrong_arguments_get_one_line_before_any_request(scrapy, serve, words):
    proxy = serve({})
    result = scrapy.run("audit", *words, "-a", f"proxy={proxy.url}")
    assert (result.status, len(result.stderr.splitlines()), proxy.log) == (2, 1, [])


def test_a_search_box_is_broken_only_if_its_address_is_gone(scrapy, serve):
    forms = "".join(f'<form action="/{name}"><input name="q"></form>' for name in ("gone", "picky"))
    site = serve({"/": good_page("home", body=forms), "/picky": Reply(status=400)})
    run_audit(scrapy, site.url)
    assert [row["url"] for row in issues(scrapy, site.url) if row["severity"] == "error"] == ["/gone"]


def test_a_preview_is_checked_though_its_canonicals_name_the_published_site(scrapy, serve):
    head = '<link rel="canonical" href="https://published.test/">'
    site = serve({"/": good_page("home", head=head, title="")})
    run_audit(scrapy, site.url, "-a", "check_links=0")
    assert ("title_missing", "/") in found(scrapy, site.url)


def test_a_job_of_format_1_gets_a_report_and_stays_as_it_is(scrapy):
    with closing(sqlite3.connect(scrapy.folder / "job.sqlite")) as store:
        store.executescript((ROOT / "tests/job/format_1.sql").read_text())
    before = (scrapy.folder / "job.sqlite").read_bytes()
    assert scrapy.run("report", ".", "-o", "report.html").status == 0
    assert "The job kept no pages" in (scrapy.folder / "report.html").read_text()
    assert (scrapy.folder / "job.sqlite").read_bytes() == before


def test_an_audit_that_a_budget_cuts_calls_no_page_an_orphan_and_can_go_on(scrapy, serve):
    site = serve({"/": good_page("home", "/a", body='<a rel="nofollow" href="/gone">x</a>')})
    site.routes |= {
        "/a": good_page("a", "/b"),
        "/b": good_page("b"),
        "/sitemap.xml": sitemap(site.url + "/b"),
    }
    unchecked = run_audit(scrapy, site.url, "-a", "max_pages=2").stdout.partition("Not checked:")[2]
    assert "skipped (budget)" in unchecked
    assert "orphan" in unchecked
    assert "Not checked" not in run_audit(scrapy, site.url).stdout
    assert {row["url"] for row in issues(scrapy, site.url) if row["severity"] != "notice"} == {"/gone"}
    assert site.pages.count("/") == 1
