"""What only Chromium can do. Each crawl tries several things, because starting it is slow."""

from tests.rendering.pages import links, scripted, text
from tests.server import Reply, page, redirect

COMPONENTS = """<x-card><b slot=name>Ada</b></x-card>
<p><template shadowrootmode=closed>declared</template></p><script>
customElements.define("x-card", class extends HTMLElement { connectedCallback() {
  const root = this.attachShadow({mode: "closed"});
  root.innerHTML = "<p>By <slot name=name></slot></p><div></div>";
  root.lastChild.attachShadow({mode: "open"}).innerHTML = "<a href=/nested>nested</a>";
}})</script>"""
ROUTER = """<a href="#/times">a</a><a href="#!fares?day=1">b</a><a href="#foot">c</a><a href="#/">d</a>
<a href="#/boats/7/delete">e</a><main></main>
<script>document.querySelector("main").textContent = "view " + location.hash</script>"""
MORE = """let batch = 0, busy = false;
function more(last) {
  if (busy || batch >= last) return;
  busy = true;
  get("/batch/" + ++batch, (name) => { list.innerHTML += `<li style="height:900px">${name}`; busy = false });
}"""
LIST = '<ul id=list><li style="height:900px">0</ul><p id=end></p>'


def site_of(serve, routes):
    def answer(hit):
        return text(hit.path[7:]) if hit.path.startswith("/batch/") else pages.get(hit.path)

    pages = routes | {"/": page(*routes)}
    return serve(answer)


def test_shadow_roots_and_routes_are_read(scrapy, serve, chromium):
    site = site_of(serve, {"/components": COMPONENTS, "/app": ROUTER, "/old": redirect("/app")})
    result = scrapy.crawl("linkspider", seeds=f"{site.url} {site.url}/old#/a/b", render=chromium)
    assert result.row("/components")["text"].split("\n") == ["By Ada", "nested", "declared"]
    assert "/nested" in site.paths
    views = {path: result.row(path)["text"].split("\n")[-1] for path in result.paths if "/app" in path}
    assert views == {
        "/app": "view",
        "/app#/a/b": "view #/a/b",
        "/app#/times": "view #/times",
        "/app#!fares?day=1": "view #!fares?day=1",
    }
    assert scrapy.skipped() == {site.url + "/app#/boats/7/delete": "action"}
    assert not any("#" in hit.path + hit.headers.get("Referer", "") for hit in site.log)


def test_a_move_keeps_its_route_and_links_follow_the_address_that_a_script_sets(scrapy, serve, chromium):
    routes = {
        "/http": redirect("/app#/by-http"),
        "/script": scripted("location = '/app#/by-script'"),
        "/refresh": "<meta http-equiv=refresh content='0; url=/app#/by-refresh'>",
        "/acts": scripted("location = '/app#/boats/7/delete'", "stays"),
        "/push": scripted("history.pushState(null, '', '/shop/home');" + links("help")),
    }
    view = scripted("show(location.hash)")
    site = serve(routes | {"/": page(*routes), "/app": view, "/shop/help": page()})
    result = scrapy.crawl("linkspider", seed=site.url, render=chromium)
    views = ["#/by-http", "#/by-refresh", "#/by-script"]
    assert result.paths == ["/", "/acts", *("/app" + view for view in views), "/push", "/shop/help"]
    assert [result.row("/app" + view)["text"] for view in views] == views
    assert scrapy.crawl("linkspider", seed=site.url + "/http", out="plain.jsonl").paths == ["/app"]


def test_a_list_that_holds_only_the_rows_in_view_is_read_whole(scrapy, serve, chromium):
    def virtual(scroller, top, draw):
        code = f"const draw = () => {{ const first = Math.floor({top} / 100); {draw} }};"
        pane = "style='height:600px; overflow:auto'" * (scroller == "pane")
        body = f"<p>top<div id=pane {pane}><div id=list style='position:relative; height:6000px'></div></div>"
        return scripted(code + f"{scroller}.addEventListener('scroll', draw); draw()", body + "<p>end")

    replaced = """list.innerHTML = [...Array(60).keys()].slice(first, first + 12)
      .map((n) => `<div style="position:absolute; top:${n * 100}px">${n}</div>`).join("")"""
    recycled = """for (let n = first; n < Math.min(first + 9, 60); n++) {
      const row = list.children[n % 9] || list.appendChild(document.createElement("div"));
      row.style = `position:absolute; top:${n * 100}px`;
      row.textContent = n;
    }"""
    routes = {
        "/window": virtual("window", "scrollY", replaced),
        "/pane": virtual("pane", "pane.scrollTop", replaced),
        "/recycled": virtual("pane", "pane.scrollTop", recycled),
    }
    result = scrapy.crawl("linkspider", seed=site_of(serve, routes).url, render=chromium)
    for path in routes:
        assert result.row(path)["text"].split() == ["top", *map(str, range(60)), "end"]


def test_lists_that_grow_on_scrolling_are_read_up_to_a_bound(scrapy, serve, chromium):
    watch = "new IntersectionObserver((seen) => seen[0].isIntersecting && more({})).observe(end)"
    near_end = "innerHeight + scrollY > document.body.offsetHeight - 50"
    routes = {
        "/above-a-footer": scripted(MORE + watch.format(3), LIST + '<footer style="height:5000px"></footer>'),
        "/window": scripted(MORE + f"onscroll = () => {near_end} && more(3)", LIST),
        "/pane": scripted(MORE + "list.addEventListener('scroll', () => more(3))", LIST),
        "/endless": scripted(MORE + watch.format(1e9), LIST),
    }
    site = site_of(serve, routes)
    settings = {"RENDER_SCROLLS": 5, "RENDER_WAIT": 60}
    result = scrapy.crawl("linkspider", seed=site.url, render=chromium, settings=settings)
    *finite, endless = ("".join(result.row(path)["text"].split()) for path in routes)
    assert finite == ["0123"] * 3
    assert endless.startswith("012345") and len(endless) < 20  # One scroll may set an observer off twice.
    assert "still growing after RENDER_SCROLLS" in result.stderr


def test_after_a_login_scripts_see_the_cookies_that_a_browser_would_show(scrapy, serve, chromium):
    def login(hit):
        if hit.method == "POST":
            return redirect("/welcome", **{"Set-Cookie": "session=1; HttpOnly"})
        return Reply("<form method=post><input name=pw></form>", headers={"Set-Cookie": "csrf=2"})

    show_cookies = "show(document.cookie.split('; ').sort())"
    routes = {
        "/login": login,
        "/welcome": page(),
        "/": Reply(
            scripted("document.cookie = 'made=3';" + links("/next")),
            headers={"Set-Cookie": "elsewhere=4; Path=/other"},
        ),
        "/next": scripted(f"get('/token', () => {show_cookies})"),
        "/token": lambda hit: Reply(headers={"Set-Cookie": f"sent={'session=1' in hit.headers['Cookie']}"}),
    }
    site = serve(routes)
    result = scrapy.crawl(
        "linkspider", seed=site.url, render=chromium, login=site.url + "/login", **{"form.pw": "turnip"}
    )
    assert (result.status, result.row("/next")["text"]) == (0, "csrf=2,made=3,sent=True")


ACTS = """
const post = (url, body, headers) => fetch(url, {method: "POST", body, headers});
for (const method of ["DELETE", "PUT", "PATCH"]) fetch("/acts/item/7", {method});
fetch("/acts/page?_wpnonce=0123456789");
fetch("/acts/shop?add-to-cart=7");
fetch("/hop");
post("/cart/add", '{"id": 7}');
post("/acts/ajax", new URLSearchParams({action: "delete", id: 7}));
post("/acts/graphql", JSON.stringify({query: "mutation { wipe }"}));
post("/acts/graphql", "mutation Wipe { wipe }");
post("/acts/graphql", JSON.stringify({query: "fragment f on A { a } mutation { wipe }"}));
fetch("/acts/graphql?query=mutation{wipe}");
post("/acts/json", JSON.stringify({action: "delete", id: 7}));
const parts = new FormData();
parts.append("action", "delete");
post("/acts/multipart", parts);
post("/acts/item/7", new URLSearchParams({_method: "delete"}));
post("/acts/item/7", "", {"X-HTTP-Method-Override": "DELETE"});
for (const path of ["/acts/v1/cart/add", "/acts/cart/items", "/acts/posts/delete"]) post(path, '{"id": 7}');
navigator.sendBeacon("/acts/beacon", "x");
new Image().src = "/acts/item/7/delete";
new Worker(URL.createObjectURL(new Blob([`fetch("${origin}/acts/item/8", {method: "DELETE"})`])));
post("/search", new URLSearchParams({q: "wren"})).then((answer) => answer.text()).then(show);
post("/graphql", JSON.stringify({query: "{ birds }"})).then((answer) => answer.text()).then(show);
"""


def test_scripts_may_read_by_post_but_never_act(scrapy, serve, chromium, monkeypatch):
    routes = {
        "/": scripted(ACTS + links("/leaves", "/submits")),
        "/hop": redirect("/acts/item/9/delete"),
        "/search": lambda hit: text(hit.body),
        "/graphql": text("birds"),
        "/leaves": scripted("show('stays'); location = '/acts/shop?add-to-cart=8'"),
        "/submits": scripted(
            "show('stays'); document.forms[0].submit()",
            "<form action=/acts/form><input type=hidden name=action value=delete></form>",
        ),
    }
    site = serve(routes)
    for method in ("DELETE", "PUT", "PATCH"):  # Or the server would not log them.
        handler = site.RequestHandlerClass
        monkeypatch.setattr(handler, f"do_{method}", handler.do_GET, raising=False)
    result = scrapy.crawl("linkspider", seed=site.url, render=chromium)
    assert sorted(site.pages) == sorted(routes)
    assert {"q=wren", "birds"} <= set(result.row("/")["text"].split("\n"))
    assert [result.row(path)["text"] for path in ("/leaves", "/submits")] == ["stays", "stays"]
    assert "requests of theirs that would act were not sent" in result.stderr
