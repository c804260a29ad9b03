import json
import shlex

import pytest

from tests.runner import read_rows
from tests.server import page, redirect


def item(number, extra=""):
    return f"<h1>Note {number}</h1><p>{extra}<b>ISBN:</b> 0004{number}<br><b>Cost's:</b> ${number},200.00"


def run_suggested(scrapy, command):
    words = shlex.split(command)
    assert scrapy.run(*words[1:], "-a", "delay=0").status == 0
    return read_rows(scrapy.folder / words[-1])


def test_the_suggested_command_reads_the_other_pages(scrapy, serve):
    site = serve(
        {
            "/old": redirect("/1"),
            "/1": item(1) + page("/2", "/3"),
            "/2": item(2, "<b>By:</b> Ada<br>"),
            "/3": "Hi",
        }
    )
    result = scrapy.run(
        "suggest", f"{site.url}/old", "isbn=00041", "price=$1,200.00", "--json", "-a", "delay=0"
    )
    assert site.paths == ["/robots.txt", "/old", "/1"]
    assert not (scrapy.folder / ".scrapy/jobs/latest").exists()
    found = json.loads(result.stdout)
    assert (found["each"], list(found["fields"])) == (None, ["isbn", "price"])
    rows = run_suggested(scrapy, found["command"])
    assert [(row["isbn"], row["price"]) for row in rows] == [("00041", "$1,200.00"), ("00042", "$2,200.00")]


def test_without_values_a_saved_page_shows_its_listings_and_tables(scrapy):
    cards = "".join(f"<li><h2>Note {n}\x1b[2J</h2><i>${n}.00</i>" for n in range(4))
    tables = "<table><tr><th>A<tr><td>1</table><table id=fish><tr><th>Fish<tr><td>Eel</table>"
    scrapy.write("my page.html", f"<ul>{cards}</ul>{tables}")
    shown = scrapy.run("suggest", "my page.html").stdout
    assert "4 rows on this page" in shown
    assert "\x1b" not in shown
    commands = [line for line in shown.splitlines() if " crawl linkspider " in line]
    assert [row["price"] for row in run_suggested(scrapy, commands[0])] == [
        "$0.00",
        "$1.00",
        "$2.00",
        "$3.00",
    ]
    assert [(row["table"], row["Fish"]) for row in run_suggested(scrapy, commands[2])] == [("2", "Eel")]


def test_a_missing_value_gets_the_nearest_and_a_hint(scrapy):
    scrapy.write("a.html", item(1) + "<script>stock = 'Sold out'</script>")
    result = scrapy.run("suggest", "a.html", "price=$1200", "stock=Sold out")
    assert (result.status, result.stdout) == (1, "")
    assert "The nearest is '$1,200.00'" in result.stderr
    assert "-a render=chromium" in result.stderr


def test_the_command_holds_no_secret(scrapy, serve):
    site = serve({"/": item(1)})
    arguments = ["-a", "auth=ada:hunter2", "-a", "header.X-Key=hunter2", "-a", "delay=0"]
    shown = scrapy.run("suggest", site.url, "title=Note 1", *arguments).stdout
    assert site.log[-1].headers["X-Key"] == "hunter2"
    assert "-a auth=env:AUTH -a header.X-Key=env:HEADER_X_KEY -a delay=0" in shown
    assert "hunter2" not in shown


@pytest.mark.parametrize(("path", "reason"), [("/private", "robots.txt forbids it"), ("/gone", "HTTP 404")])
def test_a_page_that_cannot_be_had_is_explained(scrapy, serve, path, reason):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /private", "/private": item(1)})
    result = scrapy.run("suggest", site.url + path, "-a", "delay=0")
    assert result.status == 1
    assert reason in result.stderr
    assert "/private" not in site.paths


@pytest.mark.parametrize("words", [["a.html", "title"], ["a.html", "url=x"], ["."]])
def test_wrong_arguments_are_refused_in_one_line(scrapy, words):
    scrapy.write("a.html", item(1))
    result = scrapy.run("suggest", *words)
    assert (result.status, len(result.stderr.splitlines())) == (2, 1)
