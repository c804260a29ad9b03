import pytest

from crawler_project.audit.folder import Folder
from tests.audit.sites import good_page, issues, sitemap

BASE = "https://site.test/docs/"


@pytest.fixture
def folder(scrapy):
    for name in ("index.html", "about.html", "guide/index.html", "a b.png", "empty/notes.txt"):
        scrapy.write(f"build/{name}", "<p>Hello")
    scrapy.write("secret.html", "<p>Secret")
    (scrapy.folder / "build/linked.html").symlink_to(scrapy.folder / "secret.html")
    return Folder.at(scrapy.folder / "build", BASE, clean_urls=False)


@pytest.mark.parametrize(
    ("path", "status", "found"),
    [
        ("", 200, "index.html"),
        ("about.html?v=2", 200, "about.html"),
        ("a%20b.png", 200, "a b.png"),
        ("guide/", 200, "guide/index.html"),
        ("guide?x=1", 301, BASE + "guide/?x=1"),
        ("guide//a.html", 302, BASE + "guide/a.html"),
        ("about", 404, None),
        ("about.html/", 404, None),
        ("empty/", 404, None),
        ("..%2Fsecret.html", 404, None),
        ("%00", 404, None),
        ("x" * 5000, 404, None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_paths_resolve_as_on_a_web_server(folder, path, status, found):
    assert folder.answer(BASE + path) == (status, folder.root / found if status == 200 else found)


def test_a_link_out_of_the_folder_exists_but_is_not_read(folder):
    status, file = folder.answer(BASE + "linked.html")
    assert (status, folder.read(file)) == (200, None)
    assert [urls[0] for urls in folder.pages()] == [BASE + "about.html", BASE + "guide/", BASE]


def test_clean_urls_leave_out_the_ending(folder):
    assert Folder(folder.root, BASE, clean_urls=True).answer(BASE + "about") == (
        200,
        folder.root / "about.html",
    )


def test_a_folder_is_audited_where_it_says_it_is_published_with_no_request(scrapy, serve):
    proxy, site = serve({}), "https://site.test"
    links = "/guide/", f"{site}/about.html#team", "gone.html", "/about", "private/"
    files = {
        "index.html": good_page("home", *links, head=f'<link rel="canonical" href="{site}/">'),
        "guide/index.html": good_page(
            "guide", "../index.html", body='<img alt="" src="http://site.test/a.png">'
        ),
        "about.html": good_page("about"),
        "private/index.html": good_page("private"),
        "forgotten.html": good_page("forgotten", "/lost.html"),
        "404.html": good_page("no such page"),
        "a.png": "",
        "robots.txt": "User-agent: *\nCrawl-delay: 600\nDisallow: /private/",
        "sitemap.xml": sitemap(*(f"{site}/{path}" for path in ("", "guide/", "about.html", "private/"))).body,
    }
    for name, content in files.items():
        scrapy.write(f"build/{name}", content)
    result = scrapy.run(
        "audit", "./build", "-a", f"proxy={proxy.url}", "-a", "delay=600", "--fail-on", "error"
    )
    assert (result.status, proxy.log) == (3, [])
    assert {(row["check"], row["url"]) for row in issues(scrapy, site)} == {
        ("broken_link", "/gone.html"),
        ("broken_link", "/about"),
        ("broken_link", "/lost.html"),
        ("broken_fragment", "/about.html#team"),
        ("mixed_content", "/guide/"),
        ("orphan", "/forgotten.html"),
        ("not_in_sitemap", "/forgotten.html"),
        ("blocked_by_robots", "/private/"),
    }
    assert "clean_urls=1" in result.stderr


def test_a_folder_without_a_home_page_has_every_page_checked_and_its_outside_links_too(scrapy, serve):
    other = serve({})
    scrapy.write("a.html", good_page("a", f"{other.url}/gone"))
    scrapy.write("deep/b.html", good_page("b", "../c.html"))
    for _ in range(2):  # The second time, the report lies in the folder.
        scrapy.run("audit", ".", "-a", "delay=0")
    assert {(row["check"], row["url"]) for row in issues(scrapy)} == {
        ("broken_link", f"{other.url}/gone"),
        ("broken_link", "http://folder.localhost/c.html"),
    }


def test_a_folder_below_the_root_is_known_by_its_sitemap_and_the_published_site_is_left_alone(scrapy, serve):
    proxy = serve({})
    scrapy.write("build/index.html", good_page("home", "/docs/gone.html", "/elsewhere"))
    scrapy.write("build/listed.html", good_page("listed"))
    scrapy.write("build/sitemap.xml", sitemap(BASE + "listed.html", BASE).body)
    result = scrapy.run("audit", "./build", "-a", f"proxy={proxy.url}", "-a", "check_links=0")
    assert not proxy.log
    assert {(row["check"], row["url"], row["detail"]) for row in issues(scrapy, BASE)} == {
        ("broken_link", "gone.html", "HTTP 404"),
        ("orphan", "listed.html", "only a sitemap lists it"),
    }
    assert "1 URL skipped (scope)" in result.stdout


@pytest.mark.parametrize(
    ("canonicals", "base"),
    [
        ({"": None}, "http://folder.localhost/"),
        ({"": "file:///home/ada/index.html"}, "http://folder.localhost/"),
        ({"": BASE + "index.html"}, BASE),
        ({"": BASE + "en/", "en/": BASE + "en/"}, BASE),
        ({"": BASE, "docs/": BASE + "docs/"}, BASE),
    ],
)
def test_the_home_page_tells_where_the_folder_is_published(scrapy, canonicals, base):
    for name, url in canonicals.items():
        scrapy.write(f"{name}index.html", f'<link rel="canonical" href="{url}">' * bool(url))
    assert Folder.at(scrapy.folder, None, clean_urls=False).base == base


def test_a_file_is_one_page_however_a_link_escapes_its_name(scrapy):
    scrapy.write("site/index.html", '<a href="c%2B%2B.html">C++</a>')
    scrapy.write("site/c++.html", "<p>Hello")
    result = scrapy.run("audit", "site")
    assert "Read 2 pages" in result.stderr
    assert "orphan" not in result.stdout


def test_a_folder_and_its_index_file_share_their_depth_links_and_sitemap_entry(scrapy):
    scrapy.write("site/index.html", '<a href="guide/index.html">Guide</a><a href="index.html">Home</a>')
    scrapy.write("site/guide/index.html", '<a href="../index.html">Home</a><a href="./">Top</a>')
    scrapy.write("site/sitemap.xml", "<urlset><url><loc>/guide/index.html</loc></url></urlset>")
    scrapy.run("audit", "./site")
    rows = scrapy.run("report", "--table", "pages", "-O", "pages.jsonl", out="pages.jsonl").rows
    facts = {row["url"].split("/", 3)[3]: (row["depth"], row["in_sitemap"], row["inlinks"]) for row in rows}
    assert facts[""] == facts["index.html"] == (0, False, 1)
    assert facts["guide/"] == facts["guide/index.html"] == (1, True, 1)
