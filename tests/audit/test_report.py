import shutil

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.runner import read_rows
from tests.server import Reply, page


def sections(path):
    """The text of each check on the overview, by its title."""
    checks = LexborHTMLParser(path.read_text()).css("#overview .list details")
    return {check.css_first("b").text(): check.text() for check in checks}


def test_the_page_replaces_an_earlier_one_and_lists_what_to_fix(audit):
    path = audit.write("report.html", "earlier")
    assert audit.run("report", "-o", path).status == 0
    found = sections(path)
    assert path.read_text().lstrip().startswith("<!doctype html>")
    assert next(iter(found)) == "Broken links"
    assert "/gone" in found["Broken links"]
    assert "/old" in found["Links to pages that have moved"]
    assert "Home" in found["Titles that pages share"]
    assert "/busy" in found["Links that could not be checked"]
    assert "404 Not Found" in path.read_text()


def test_titles_stay_text_and_the_page_loads_nothing(audit):
    audit.run("report", "-O", "safe.html")
    tree = LexborHTMLParser((audit.folder / "safe.html").read_text())
    assert "<script>alert(1)</script>" in tree.css_first("main").text()
    assert len(tree.css("script:not([type='text/plain'])")) == 1
    assert not tree.css("link, [src]")


def test_commands_in_the_page_name_the_program_and_the_job(audit):
    audit.run("report", "-O", "commands.html")
    command = f"crawler report {audit.job.relative_to(audit.folder)} --table issues"
    assert command in (audit.folder / "commands.html").read_text()


def test_a_table_is_added_to_with_o_and_replaced_with_capital_o(audit):
    audit.write("redirects.csv", "url,status,target\nhttp://a.test/,301,http://b.test/\n")
    for option, rows in (("-o", 3), ("-O", 2)):
        audit.run("report", audit.job, "--table", "redirects", option, "redirects.csv")
        assert len(read_rows(audit.folder / "redirects.csv")) == rows


def test_a_title_cannot_steer_the_terminal(audit):
    assert "[bold]\ufffd[31m" in audit.run("report", "--why", "/a").stdout


def test_a_closed_pipe_ends_a_table_quietly(audit):
    process = audit.start("report", "--table", "inlinks")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.parametrize(
    "words",
    [
        ("--table", "brokn"),
        ("-o", "rows.csv"),
        ("--why", "not a URL"),
        ("--tabel=broken",),
        ("--all",),
        ("--fail-on", "notice"),
        ("--accept", "none.csv"),
    ],
)
def test_wrong_arguments_get_one_line(audit, words):
    result = audit.run("report", *words)
    assert (result.status, len(result.stderr.splitlines())) == (2, 1)


def test_a_store_that_is_damaged_past_its_header_gets_one_line(audit, scrapy):
    store = shutil.copytree(audit.job, scrapy.folder / "job") / "job.sqlite"
    store.write_bytes(store.read_bytes()[:8192].ljust(store.stat().st_size, b"\xff"))
    result = scrapy.run("report", "job", "-o", "report.html")
    assert (result.status, len(result.stderr.splitlines())) == (1, 1)
    assert "damaged" in result.stderr
    assert not (scrapy.folder / "report.html").exists()


def test_a_job_is_read_while_it_runs_and_after_it_is_killed(scrapy, serve):
    site = serve({"/": page("/gone", "/slow"), "/slow": Reply(wait=120)})
    crawl = scrapy.start(*scrapy.crawl_words("linkspider", seed=site.url, delay=0.5))
    site.wait_for_hits(4)
    running = scrapy.run("report", "--table", "broken")
    crawl.kill()
    crawl.wait()
    assert f"{site.url}/gone" in running.stdout
    assert "unfinished" in running.stderr
    assert scrapy.run("report", "-o", "report.html").status == 0
    assert (
        scrapy.run("report", "--fail-on", "error", "--accept", scrapy.write("all.csv", "check\n*")).status
        == 1
    )
    assert "unfinished, with 1 URL waiting" in (scrapy.folder / "report.html").read_text()
