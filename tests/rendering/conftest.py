import os
import socket
import subprocess
import time
from contextlib import contextmanager
from importlib.util import find_spec

import pytest

from crawler_project.rendering.addon import find_chromium
from tests.runner import ROOT

_SPLASH_PYTHON = ROOT / ".venv-splash/bin/python"


@contextmanager
def _running_splash():
    if not _SPLASH_PYTHON.exists():
        pytest.skip("no Splash: run .ci/install-splash, or set SPLASH_URL")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [_SPLASH_PYTHON, ROOT / ".ci/splash.py", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 60
            while not _listens(port):
                assert process.poll() is None and time.monotonic() < deadline, "Splash did not start"
                time.sleep(0.05)
            process.url = f"http://127.0.0.1:{port}"
            yield process
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="session")
def splash_url():
    if url := os.environ.get("SPLASH_URL"):
        yield url
    else:
        with _running_splash() as splash:
            yield splash.url


@pytest.fixture
def own_splash():
    """A Splash process that the test may ruin."""
    with _running_splash() as splash:
        yield splash


@pytest.fixture
def chromium():
    if not find_spec("scrapy_playwright") or not find_chromium(os.environ.get("CHROMIUM_PATH")):
        pytest.skip("no Chromium: install it, and the extra crawler_project[chromium]")
    return "chromium"


@pytest.fixture
def splash(scrapy, splash_url):
    scrapy.env["SPLASH_URL"] = splash_url
    return "splash"


@pytest.fixture(params=["splash", "chromium"])
def render(request):
    """Each value of the `render` argument."""
    return request.getfixturevalue(request.param)
