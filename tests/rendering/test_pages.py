"""What a rendered crawl finds."""

import json

from tests.rendering.pages import javascript, links, scripted, text
from tests.server import Reply, redirect


class AnyQuery(dict):
    def get(self, path):
        return super().get(path.partition("?")[0])


def test_what_scripts_add_is_found_and_each_url_is_requested_once(scrapy, serve, render):
    library = '<script src="/app.js"></script>'
    extras = '<img src="/photo.png"><link rel=stylesheet href="/site.css"><iframe src="/frame"></iframe>'
    site = serve(
        {
            "/": scripted(links("/data", "/late", "/gone", "/latin", "/file"), library + extras),
            "/app.js": javascript("show('café')"),
            "/data": scripted(
                "var random = Math.random() + '-' + crypto.getRandomValues(new Uint32Array(2))[1];"
                "get('/first?' + Date.now() + performance.now() + random, function (next) {"
                "  get(next, null, 'posted'); get('/none', function (_, status) { show(status) }) })",
                library,
            ),
            "/first": text("/second"),
            "/second": lambda hit: text(hit.body.decode() + " ✓"),
            "/late": scripted("alert(1); open('/popup'); setTimeout(function () { show('late') }, 700)"),
            "/gone": Reply(scripted(""), 404),
            "/latin": Reply(
                scripted("show('né')").encode("latin-1"),
                headers={"Content-Type": "text/html; charset=latin1"},
            ),
            "/file": text("<script>get('/never')</script>"),
            "/frame": scripted("show('framed')"),
        }
    )
    site.routes = AnyQuery(site.routes)
    result = scrapy.crawl("linkspider", seed=site.url, render=render)
    assert result.status == 0, result.stderr
    assert result.paths == ["/", "/data", "/frame", "/gone", "/late", "/latin"]
    assert sorted(result.row("/data")["text"].split("\n")) == ["404", "café", "posted ✓"]
    assert [result.row(path)["text"] for path in ("/late", "/latin", "/frame")] == ["late", "né", "framed"]
    assert result.row("/gone")["status"] == 404
    assert len(site.paths) == len({path.partition("?")[0] for path in site.paths})
    assert not {"/photo.png", "/site.css", "/popup", "/never"} & set(site.paths)
    assert {hit.headers["User-Agent"].partition("/")[0] for hit in site.log} == {"crawler_project"}
    assert result.stderr.count("WARNING") == 1 and "ERROR" not in result.stderr


def test_a_page_that_moves_has_its_row_under_the_final_url(scrapy, serve, render):
    site = serve(
        {
            "/": scripted(links("/http", "/meta", "/script", "/reload", "/form", "/wall")),
            "/http": redirect("/a"),
            "/meta": '<meta http-equiv=refresh content="0; url=/b">',
            "/script": scripted("setTimeout(function () { location.replace('/c') }, 100)"),
            "/a": scripted("show('a')"),
            "/b": scripted("show('b')"),
            "/reload": scripted("show('stays'); location.reload()"),
            "/form": scripted(
                "show('stays'); document.forms[0].submit()", "<form method=post action=/buy></form>"
            ),
            "/wall": lambda hit: (
                "inside" if hit.headers["Cookie"] else scripted("document.cookie = 'ok=1'; location.reload()")
            ),
        }
    )
    result = scrapy.crawl("linkspider", seed=site.url, render=render)
    assert result.paths == ["/", "/a", "/b", "/c", "/form", "/reload", "/wall"], result.stderr
    assert result.row("/c")["status"] == 404
    texts = [result.row(path)["text"] for path in ("/a", "/b", "/form", "/reload", "/wall")]
    assert texts == ["a", "b", "stays", "stays", "inside"]
    assert "/buy" not in site.paths


def test_a_move_to_what_is_no_web_page_leaves_the_page_as_it_is(scrapy, serve, render):
    moves = {
        "/tel": "location = 'tel:123'",
        "/mail": "location = 'mailto:ada@example.test'",
        "/app": "setTimeout(function () { location = 'myapp://open' }, 100)",
        "/blank": "setTimeout(function () { location = 'about:blank' }, 100)",
    }
    site = serve({path: scripted(links(path + "/next") + code) for path, code in moves.items()})
    site.routes["/"] = scripted(links(*moves))
    result = scrapy.crawl("linkspider", seed=site.url, render=render)
    assert [result.row(path)["text"] for path in moves] == ["link"] * len(moves)
    assert sorted(site.pages) == sorted(["/", *moves, *(path + "/next" for path in moves)])


def test_a_script_with_no_charset_is_in_the_encoding_of_its_page(scrapy, serve, render):
    def page(charset, script):
        html = scripted("", f'<meta charset={charset}><script src="{script}"></script>')
        return Reply(html, headers={"Content-Type": "text/html"})

    site = serve(
        {
            "/": scripted(links("/latin", "/again", "/sjis", "/declared")),
            "/latin": page("iso-8859-1", "/shared.js"),
            "/again": page("iso-8859-1", "/shared.js"),
            "/shared.js": javascript(b"show('\xe9')"),
            "/sjis": page("shift_jis", "/sjis.js"),
            "/sjis.js": javascript("show('東京')".encode("sjis")),
            "/declared": page("shift_jis", "/declared.js"),
            "/declared.js": Reply(
                b"show('\xe9')", headers={"Content-Type": "text/javascript; charset=latin1"}
            ),
        }
    )
    result = scrapy.crawl("linkspider", seed=site.url, render=render)
    texts = [result.row(path)["text"] for path in ("/latin", "/again", "/sjis", "/declared")]
    assert texts == ["é", "é", "東京", "é"]


def test_xhtml_is_read_as_xml(scrapy, serve, render):
    xhtml = (
        '<?xml version="1.0" encoding="iso-8859-1"?><html xmlns="http://www.w3.org/1999/xhtml">'
        '<head><title>Page</title><script src="/app.js"/></head><body><p id="made"/><p>né</p>'
        "<script><![CDATA[ if (1 < 2) document.getElementById('made').textContent = word ]]></script>"
        "</body></html>"
    )
    page = Reply(xhtml.encode("latin-1"), headers={"Content-Type": "application/xhtml+xml"})
    site = serve({"/": page, "/app.js": javascript("var word = 'thé'")})
    assert scrapy.crawl("linkspider", seed=site.url, render=render).row("/")["text"] == "thé\nné"


def test_a_module_imports_from_where_it_was_redirected_to(scrapy, serve, chromium):
    other = serve(
        {
            "/v1/main.js": javascript(
                'import {a} from"./a.js"; import "/c.js"; const {b} = await import(`../${"b"}.js`);'
                "document.body.append(a + b + c + new URL(import.meta.url).pathname)"
            ),
            "/v1/a.js": javascript("export const a = 'a'"),
            "/b.js": javascript("export const b = 'b'"),
            "/c.js": javascript("window.c = 'c'"),
        }
    )
    site = serve({"/": '<body><script type=module src="/js/x/main.js"></script>'})
    site.routes["/js/x/main.js"] = redirect(other.url + "/v1/main.js")
    assert scrapy.crawl("linkspider", seed=site.url, render=chromium).row("/")["text"] == "abc/v1/main.js"


def test_a_synchronous_request_and_half_a_character_do_no_harm(scrapy, serve, render):
    code = "var x = new XMLHttpRequest(); x.open('GET', '/data', false); x.send();"
    code += "show(x.responseText.slice(0, 4))"
    site = serve({"/": scripted(code), "/data": text("é😀😀")})
    assert scrapy.crawl("linkspider", seed=site.url, render=render).row("/")["text"] == "é😀?"


def test_chromium_runs_modern_javascript(scrapy, serve, chromium):
    site = serve(
        {
            "/": '<body><script type=module src="/main.js"></script>',
            "/main.js": javascript(
                "const {url} = await import('./api.js');"
                "document.body.append((await (await fetch(url)).json())?.word)"
            ),
            "/api.js": javascript("export const url = '/word'"),
            "/word": text('{"word": "modern"}'),
        }
    )
    assert scrapy.crawl("linkspider", seed=site.url, render=chromium).row("/")["text"] == "modern"


def test_sitemapspider_renders_the_pages_of_a_sitemap(scrapy, serve, render):
    site = serve({"/a": scripted("show('made')")})
    site.routes["/sitemap.xml"] = f"<urlset><url><loc>{site.url}/a</loc></url></urlset>"
    assert scrapy.crawl("sitemapspider", seed=site.url, render=render).row("/a")["text"] == "made"


def test_idspider_judges_a_missing_id_by_the_rendered_page(scrapy, serve, render):
    site = serve({"/1": scripted("show('one')"), "/2": scripted("show('No such' + ' item')")})
    result = scrapy.crawl(
        "idspider", template=site.url + "/{id}", stop=2, missing="No such item", render=render
    )
    assert [row["text"] for row in result.rows] == ["one"]


def test_unitguide_reads_a_table_made_by_a_script(scrapy, serve, render):
    guide = (
        "<h1>COMP1000 – Programming</h1><h2>Assessment Tasks</h2><table>"
        "<tr><th>Name<th>Weighting<th>Due<tr><td>Essay<td>40%<td>Week 3<tr><td>Exam<td>60%<td>Week 13</table>"
    )
    site = serve({"/": scripted(f"document.body.innerHTML = {json.dumps(guide)}")})
    result = scrapy.crawl("unitguide", seed=site.url, render=render)
    assert [(row["name"], row["weight_percent"]) for row in result.rows] == [("Essay", 40), ("Exam", 60)]


def test_a_plain_spider_is_rendered_by_the_setting(scrapy, serve, render):
    site = serve({"/": scripted("location = '/a'"), "/a": scripted("show('made')")})
    spider = scrapy.write(
        "plain.py",
        "import scrapy\n"
        "class Plain(scrapy.Spider):\n"
        f"    name, start_urls = 'plain', ['{site.url}/']\n"
        "    def parse(self, response):\n"
        "        yield {'url': response.url, 'text': response.css('p::text').get()}\n",
    )
    assert scrapy.crawl(spider, settings={"RENDER": render}).rows == [
        {"url": site.url + "/a", "text": "made"}
    ]
