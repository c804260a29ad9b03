"""Each form is sent as Chromium sends it."""

import re

import pytest

from crawler_project.content.forms import Form
from crawler_project.rendering.addon import find_chromium
from tests.pages import document
from tests.server import Reply

FIELDS = """<input name=user><input type=hidden name=_charset_><input type=checkbox name=on checked>
    <input type=checkbox name=off><input type=radio name=r value=1><input type=radio name=r value=2 checked>
    <select name=s><option disabled>x<option> a  b <option>c</select><textarea name='t"'>é\n~*€</textarea>
    <select name=m multiple><option selected value=1><option selected value=2></select>
    <input type=file name=f><input name=no disabled><input type=reset name=no>
    <fieldset disabled><legend><input name=yes></legend><input name=no></fieldset>"""
FORMS = [
    f"<form method=post>{FIELDS}<button name=enter>In</button><button name=no></button></form>",
    f"<form method=post enctype=multipart/form-data>{FIELDS}<input type=submit name=go></form>",
    f"<form method=post accept-charset=iso-8859-2>{FIELDS}<input type=image name=go></form>",
    "<form method=post enctype=text/plain><input name=user></form>",
    "<form action='/in?old=1'><input name=user><button type=button name=no></button><button></button></form>",
    "<input name=user form=f><form id=f><input name=no form=g></form><form id=g></form>"
    "<button form=f formmethod=post formaction=/b formenctype=multipart/form-data name=b value=1></button>",
    "<table><form method=post><tr><td><input name=user><td><input type=submit value=In></form></table>",
]


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not find_chromium():
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        yield driver.chromium.launch(executable_path=find_chromium(), args=flags).new_page()


def without_boundary(text):
    return re.sub(r"-+\w*FormBoundary\w+", "", text)


def test_forms_are_sent_as_a_browser_sends_them(serve, browser):
    for source in FORMS:
        site = serve(lambda hit, source=source: Reply(source))
        browser.goto(site.url + "/login")
        browser.fill("[name=user]", "ada é")
        with browser.expect_navigation():
            browser.press("[name=user]", "Enter")
        real = next(hit for hit in site.log[1:] if "favicon" not in hit.path)
        sent = Form.all_in(document(source, site.url + "/login"))[0].submit({"user": "ada é"})
        assert (sent.method, sent.url) == (real.method, site.url + real.path)
        assert without_boundary(sent.content_type) == without_boundary(real.headers.get("Content-Type", ""))
        ours, theirs = (without_boundary(body.decode("latin-1")) for body in (sent.body, real.body))
        assert ours.lower() == theirs.lower()


@pytest.mark.parametrize(
    ("controls", "values", "body"),
    [
        ("<button name=do value=reset></button><button name=do value=in></button>", {"do": "in"}, "do=in"),
        (
            "<input type=hidden name=keep value=0><input type=checkbox name=keep>",
            {"keep": "1"},
            "keep=0&keep=1",
        ),
        ("<input type=radio name=r value=1 checked><input type=radio name=r value=2>", {"r": "2"}, "r=2"),
    ],
)
def test_a_value_chooses_a_button_a_box_or_a_radio(controls, values, body):
    (form,) = Form.all_in(document(f"<form method=post>{controls}</form>"))
    assert form.submit(values).body.decode() == body
