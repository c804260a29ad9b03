"""Pages that are empty until their scripts have run. Plain ES5, for Splash."""

from tests.server import Reply

_FUNCTIONS = """
function show(html) { document.body.insertAdjacentHTML("beforeend", "<p>" + html + "</p>"); }
function get(url, then, body) {
  var request = new XMLHttpRequest();
  request.open(body ? "POST" : "GET", url);
  request.onload = function () { (then || show)(request.responseText, request.status); };
  request.onerror = function () { show("refused"); };
  request.send(body);
}
"""


def scripted(code, html=""):
    return f"<title>Page</title><body><script>{_FUNCTIONS}</script>{html}<script>{code}</script>"


def links(*paths):
    """Code that adds links."""
    return "".join(f"show('<a href=\"{path}\">link</a>');" for path in paths)


def javascript(code):
    return Reply(code, headers={"Content-Type": "text/javascript"})


def text(body, **options):
    return Reply(body, headers={"Content-Type": "text/plain; charset=utf-8"}, **options)
