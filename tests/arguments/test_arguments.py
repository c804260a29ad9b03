import pytest

from crawler_project.refusal import WrongArguments
from crawler_project.spiders.idspider import IdSpider
from crawler_project.spiders.linkspider import LinkSpider
from crawler_project.spiders.sitemapspider import SitemapSpider
from crawler_project.spiders.unitguide import UnitGuideSpider

SEED = {"seed": "example.com"}


@pytest.mark.parametrize(
    ("spider", "given", "message"),
    [
        (LinkSpider, {}, "seed: say where to start"),
        (LinkSpider, {"sed": "x"}, "Did you mean seed?"),
        (LinkSpider, SEED | {"maxpages": "1"}, "Did you mean max_pages?"),
        (LinkSpider, SEED | {"header": "x"}, "Did you mean header.NAME?"),
        (LinkSpider, SEED | {"allow": "("}, "allow: '(' is not a regular expression"),
        (LinkSpider, SEED | {"max_pages": "ten"}, "max_pages: must be a whole number."),
        (LinkSpider, SEED | {"delay": "-1"}, "delay: must be a number of seconds, as in 0.5."),
        (LinkSpider, SEED | {"delay": "nan"}, "delay: must be a number of seconds, as in 0.5."),
        (LinkSpider, SEED | {"scope": "all"}, "scope: must be site, subdomains, folder or web."),
        (LinkSpider, SEED | {"field.x": "a["}, "field.x: "),
        (LinkSpider, SEED | {"each": "li"}, "each: it needs at least one column"),
        (LinkSpider, SEED | {"header.X": "a\nb"}, "header.X: a header cannot hold a line break."),
        (LinkSpider, SEED | {"header.X": "env:NO_SUCH_NAME"}, "NO_SUCH_NAME is not set"),
        (LinkSpider, SEED | {"login": "example.com"}, "login and form.NAME go together"),
        (LinkSpider, SEED | {"proxy": "ftp://host"}, "proxy: write it as"),
        (LinkSpider, {"seed": "ftp://example.com"}, "seed: "),
        (LinkSpider, {"seed": "page.html"}, "seed: there is no file or folder page.html."),
        (LinkSpider, {"seeds": "urls.txt"}, "seeds: there is no file urls.txt."),
        (SitemapSpider, SEED | {"since": "last week"}, "since: "),
        (IdSpider, {}, "template: this argument is required."),
        (IdSpider, {"template": "example.com/{n}"}, "template: write a URL with {id}"),
        (IdSpider, {"template": "example.com/{id}", "start": "5", "stop": "1"}, "step: it must lead"),
        (UnitGuideSpider, {"units": "computing"}, "units: write unit codes"),
    ],
)
def test_a_wrong_argument_is_named_with_its_fix(spider, given, message):
    with pytest.raises(WrongArguments) as refusal:
        spider(**given)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        *[("check_links", word, True) for word in ("1", "Yes", "on", "TRUE", True)],
        *[("check_links", word, False) for word in ("0", "no", "Off", "false", False)],
        *[("max_pages", number, 5) for number in ("5", " 5 ", "5.0", 5)],
        ("max_pages", None, None),
        ("delay", 0.5, 0.5),
        ("columns", ["URL", "title"], ("url", "title")),
    ],
)
def test_a_value_may_be_typed_in_any_usual_way_or_come_from_python(name, given, value):
    assert getattr(LinkSpider(**SEED, **{name: given}).arguments, name) == value


def test_a_bare_host_means_https():
    assert list(LinkSpider(**SEED).seeds) == ["https://example.com/"]


@pytest.mark.parametrize("good", [1, 30_000])
def test_a_bad_line_in_a_seeds_file_is_reported_with_its_number(tmp_path, good):
    (tmp_path / "seeds").write_text("https://example.com/a-page-with-a-long-name\n" * good + "\nnot a url\n")
    with pytest.raises(WrongArguments, match=f"line {good + 2} "):
        LinkSpider(seeds=str(tmp_path / "seeds"))


@pytest.mark.parametrize(
    "words",
    [
        ["linkspider", "-a", "alow=x"],
        ["linkspder"],
        ["linkspider", "-o", "out.txt"],
        ["linkspider", "-a", "x"],
    ],
)
def test_the_command_exits_2_with_one_line_and_no_request(scrapy, serve, words):
    site = serve({})
    result = scrapy.run("crawl", *words, "-a", f"seed={site.url}")
    assert (result.status, len(result.stderr.splitlines()), site.log) == (2, 1, [])
