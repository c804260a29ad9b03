import pytest
from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader

from crawler_project.refusal import WrongArguments
from crawler_project.spread.order import Order


def order(spider="linkspider", given=None, changed=None):
    settings = Settings()
    settings.setmodule("crawler_project.settings")
    settings.setdict(changed or {})
    given = {"seeds": "a.test b.test"} | (given or {})
    return Order.parse(get_spider_loader(settings).load(spider), given, changed or {}, settings)


@pytest.mark.parametrize(
    ("name", "value", "reason"),
    [
        ("scope", "web", "every node could reach every site"),
        ("check_links", "1", "every node could reach every site"),
        ("max_pages", "5", "max_pages_per_site"),
        ("cookies", "cookies.txt", "not on the nodes"),
        ("warc", "a.warc.gz", "left on the nodes"),
        ("login", "https://a.test/login", "log in at the same site"),
        ("seed", __file__, "not on the nodes"),
        ("dely", "1", "Did you mean delay"),
        ("auth", "ada:hunter2", "env:VARIABLE"),
        ("header.X-Api-Key", "hunter2", "env:VARIABLE"),
        ("proxy", "ada:hunter2@proxy.test:80", "env:VARIABLE"),
        ("seeds", "https://ada:hunter2@a.test/", "env:VARIABLE"),
        ("HTTPAUTH_PASS", "hunter2", "env:VARIABLE"),
        ("DEFAULT_REQUEST_HEADERS", '{"Cookie": "hunter2"}', "env:VARIABLE"),
        ("CLOSESPIDER_PAGECOUNT", "5", "total"),
        ("SPREAD_LEASE", "soon", "seconds"),
    ],
)
def test_what_cannot_be_spread_is_refused_with_the_reason(name, value, reason):
    with pytest.raises(WrongArguments, match=f"^{name}: .*{reason}") as refusal:
        order(**{"changed" if name.isupper() else "given": {name: value}})
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("spider", ["idspider", "mirror"])
def test_a_spider_that_cannot_be_split_is_refused(spider):
    with pytest.raises(WrongArguments, match="scrapy crawl"):
        order(spider)


def test_environment_variables_are_left_for_the_nodes_to_read():
    given = {
        "secrets_for": "all",
        "auth": "env:UNSET",
        "proxy": "env:UNSET",
        "header.Cookie": "env:UNSET",
        "header.Accept": "*/*",
    }
    assert order(given=given).arguments == given


def test_pace_may_change_between_runs_but_rules_may_not():
    assert order().identity == order(given={"delay": "3"}).identity != order(given={"deny": "x"}).identity
