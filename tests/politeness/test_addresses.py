"""The crawler's name look-ups are answered by a stub, and its connections stay on loopback."""

import asyncio

import pytest
from scrapy import Request
from scrapy.settings import Settings

from crawler_project.politeness.addresses import AddressGuard
from crawler_project.politeness.failures import NotFetched
from crawler_project.politeness.names import Names
from tests.server import page

#: Only ever compared, and never connected to.
PUBLIC = "100.128.0.1"
STUBBED = """import socket
from crawler_project.spiders.linkspider import LinkSpider
real = socket.getaddrinfo
def look_up(host, *others, **named):
    print("look-up", host.decode())
    if host != b"my_site.test":
        raise socket.gaierror(socket.EAI_NONAME, "unknown")
    return real("127.0.0.1", *others, **named)
socket.getaddrinfo = look_up
class Stubbed(LinkSpider):
    name = "stubbed"
"""


def allowed(monkeypatch, answers, *hosts):
    """What the guard allows for each host in turn, in a crawl of seed.test."""

    async def look_up(self, host):
        return answers[host].pop(0)

    async def ask(guard, url):
        return await guard.allowed(Request(url), url, "http://seed.test/")

    monkeypatch.setattr(Names, "_look_up", look_up)
    guard = AddressGuard(Settings({"DNSCACHE_ENABLED": False}))
    return [asyncio.run(ask(guard, f"http://{host}/")) for host in hosts]


def test_a_public_seed_leads_only_to_the_public_addresses_of_a_name(monkeypatch):
    answers = {"seed.test": [(PUBLIC,)], "mixed.test": [("::1", PUBLIC, "::ffff:127.0.0.1")]}
    assert allowed(monkeypatch, answers, "mixed.test") == [(PUBLIC,)]


def test_a_seed_whose_name_is_pointed_inwards_later_is_refused(monkeypatch):
    with pytest.raises(NotFetched, match="private address"):
        allowed(monkeypatch, {"seed.test": [(PUBLIC,), ("127.0.0.1",)]}, "seed.test", "seed.test")


def test_a_private_seed_may_lead_to_private_addresses(monkeypatch):
    assert allowed(monkeypatch, {"seed.test": [("127.0.0.1",)]}, "[::1]") == [("::1",)]


def test_a_name_is_looked_up_once_and_a_fault_is_not_judged_by_its_words(scrapy, serve):
    site = serve({"/": page("/a"), "/a": page()})
    seeds = f"http://my_site.test:{site.server_port}/ https://certificates.test/"
    result = scrapy.crawl(scrapy.write("stubbed.py", STUBBED), seeds=seeds, retries=0)
    assert (site.pages, result.stdout.count("look-up my_site.test")) == (["/", "/a"], 1)
    assert [row["error"] for row in result.rows if row["error"]] == [
        "robots.txt could not be read: the host name was not found"
    ]
