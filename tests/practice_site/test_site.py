import http.client
from urllib.parse import urldefrag, urljoin, urlsplit

import pytest
from parsel import Selector

from crawler_project.practice_site import serve


@pytest.fixture(scope="module")
def base_url():
    with serve() as url:
        yield url


@pytest.fixture
def get(base_url):
    connection = http.client.HTTPConnection(urlsplit(base_url).netloc, timeout=10)

    def get(path, method="GET", headers=None):
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.text = response.read().decode()
        response.css = Selector(text=response.text, type="html").css
        assert not response.will_close
        return response

    yield get
    connection.close()


def test_every_page_is_within_five_clicks_with_one_broken_link_and_one_redirect(get):
    statuses, paths = {}, {"/"}
    for _ in range(6):
        links = set()
        for path in paths:
            response = get(path)
            statuses[path] = response.status
            links |= {urldefrag(urljoin(path, href)).url for href in response.css("a::attr(href)").getall()}
        assert all(link.startswith("/") for link in links)
        paths = {link for link in links - set(statuses) if "/calendar/" not in link and ".pdf" not in link}
    assert not paths
    assert {path: status for path, status in statuses.items() if status != 200} == {
        "/old-map": 404,
        "/bulletin": 301,
    }
    assert list(statuses.values()).count(200) == 40


def test_robots_txt_forbids_the_endless_calendar_and_names_the_sitemap(get, base_url):
    assert {"Disallow: /calendar/", f"Sitemap: {base_url}/sitemap.xml"} < set(
        get("/robots.txt").text.split("\n")
    )
    assert "/calendar/10000" in get("/calendar/9999").text


def test_the_sitemap_lists_only_pages_that_exist(get, base_url):
    urls = get("/sitemap.xml").css("loc::text").getall()
    assert [get(url.removeprefix(base_url)).status for url in urls] == [200] * 28


def test_ids_have_gaps_of_at_most_three(get):
    found = "".join("x" if get(f"/view/{key}").status == 200 else " " for key in range(1, 40)).rstrip()
    assert found.count("x") == 18
    assert " " * 3 in found and " " * 4 not in found


def test_an_unchanged_page_is_not_sent_again(get):
    etag = get("/", "HEAD").headers["ETag"]
    assert get("/", headers={"If-None-Match": etag}).status == 304
    assert get("/about", headers={"If-None-Match": etag}).status == 200


@pytest.mark.parametrize("name", ["site.css", "colours.css", "wren.svg", "creek.svg"])
def test_styles_and_pictures_are_served(get, name):
    assert get(f"/static/{name}").status == 200


@pytest.mark.parametrize("path", ["/birds?page=4", "/birds?page=x", "/view/x", "/static/../routes.py"])
def test_anything_else_is_not_found(get, path):
    assert get(path).status == 404


@pytest.mark.parametrize(
    ("path", "guides"),
    [
        ("/units/search/2026?query=comp1000", 2),
        ("/units/search/2026?query=COMP3999", 0),
        ("/units/search/2023?query=COMP3999", 0),
        ("/units/archive_search?query=COMP3999&year=", 1),
        ("/units/archive_search?query=COMP3999&year=2023", 1),
        ("/units/archive_search?query=COMP3999&year=2022", 0),
    ],
)
def test_search_finds_current_guides_and_the_archive_past_ones(get, path, guides):
    assert len(get(path).css(".table-search-results a.unit-guide-list-item")) == guides


def test_comp249_has_the_reference_tasks(get):
    link = get("/units/search/2026?query=COMP249").css("a.unit-guide-list-item").attrib["href"]
    rows = get(link).css("section#assessment-tasks-section tr.assessment-task-row")
    assert [row.css("td").xpath("normalize-space()").getall() for row in rows] == [
        ["Web Application Design", "5%", "Week 4"],
        ["Workshop exams", "16%", "Week 3, 6, 9, 12"],
        ["Web Application", "20%", "Weeks 7 and 10"],
        ["Report", "14%", "Week 12"],
        ["Exam", "45%", "TBA"],
    ]


def test_leaving_the_context_ends_open_connections_silently(capfd):
    with serve() as url:
        connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=10)
        connection.request("GET", "/")
        connection.getresponse().read()
    assert connection.sock.recv(1) == b""
    connection.close()
    assert capfd.readouterr() == ("", "")
