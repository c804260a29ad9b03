import os
import ssl
import subprocess

import pytest
from hypothesis import settings

from crawler_project import practice_site
from tests.runner import Runner
from tests.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
