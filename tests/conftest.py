import compileall
import os
import ssl
import subprocess

import pytest
from hypothesis import settings

from crawler_project import practice_site
from tests.runner import ROOT, Runner
from tests.server import Reply, Server, page, redirect

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Many tests wait for a server or a delay, so one worker a core would leave it idle."""
    return min(3 * (os.cpu_count() or 1), 8)


def pytest_configure(config):
    """With PYTHONDONTWRITEBYTECODE set, each crawl would compile the package again."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(ROOT / "crawler_project", quiet=1)


@pytest.fixture
def serve():
    """Start a server for these routes; it stops with the test."""
    servers = []

    def start(routes, **options):
        servers.append(Server(routes, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def scrapy(tmp_path):
    runner = Runner(tmp_path)
    yield runner
    for process in runner.started:
        process.kill()
        process.wait()


@pytest.fixture
def tls(tmp_path):
    """A server's TLS context, with a self-signed certificate."""
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"
    subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    return context


@pytest.fixture(scope="session")
def practice():
    """The practice site's URL."""
    with practice_site.serve() as url:
        yield url


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With REQUIRE_ALL_TESTS set, a test that lacks Splash, Chromium or scrapyd fails."""
    report = yield
    if report.skipped and os.environ.get("REQUIRE_ALL_TESTS"):
        report.outcome = "failed"
    return report


HOSTILE = "<script>alert(1)</script> [bold]\x1b[31m"


@pytest.fixture(scope="session")
def audit(tmp_path_factory):
    """One finished crawl of a site with every kind of fault. Its servers are stopped."""
    dead = Server({})
    dead.down = True
    unwell = Server({"/robots.txt": Reply(status=500)})
    links = ["/a", "/old", "/gone", "/loop", "/busy", "/secret", "/big", f"{dead.url}/", f"{unwell.url}/"]
    site = Server(
        {
            "/robots.txt": "User-agent: *\nDisallow: /secret",
            "/": page(*links, title="Home", text="The wren’s song. The WREN sang.")
            + '<a href="/ad" rel="nofollow"></a>',
            "/a": page(
                "/gone", "/moved", "/new", "/old", title=HOSTILE, text="A wren, cafe\u0301 [/b] \x1b[2J"
            ),
            "/old": redirect("/new", 301),
            "/new": page("/", "/old", "/deep?b=2&a=1", title="Home", text="Café"),
            "/deep?b=2&a=1": '<meta name="robots" content="noindex"><p>wren unlisted',
            "/moved": redirect("/lost"),
            "/loop": redirect("/loop"),
            "/busy": Reply(status=429, headers={"Retry-After": "0"}),
            "/big": "x" * 20_000,
        }
    )
    scrapy = Runner(tmp_path_factory.mktemp("audit"))
    scrapy.crawl("linkspider", seed=site.url, scope="web", retries=0, settings={"DOWNLOAD_MAXSIZE": 10_000})
    for server in (site, dead, unwell):
        server.shutdown()
        server.server_close()
    scrapy.site, scrapy.dead, scrapy.unwell = site.url, dead.url, unwell.url
    scrapy.rows = lambda *words: scrapy.wait(scrapy.start(*words, "-O", "rows.jsonl"), "rows.jsonl").rows
    return scrapy
