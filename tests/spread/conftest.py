import importlib.util
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.runner import copy_checkout
from tests.spread.scrapyd import Scrapyd, plain_environment

ORIGIN_SPIDER = """
import scrapy
import crawler_project.store.store

class Origin(scrapy.Spider):
    name = "origin"

    async def start(self):
        yield {"file": crawler_project.store.store.__file__}
"""


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """A copy of the checkout, with a spider that tells where the project was imported from."""
    if not importlib.util.find_spec("scrapyd"):
        pytest.skip("scrapyd is not installed")
    folder = copy_checkout(tmp_path_factory.mktemp("checkout"))
    (folder / "crawler_project/spiders/origin.py").write_text(ORIGIN_SPIDER)
    return folder


@pytest.fixture(scope="session")
def deploy(checkout):
    def run(*words):
        command = [sys.executable, "-m", "scrapyd_client.deploy", *map(str, words)]
        return subprocess.run(
            command, cwd=checkout, env=plain_environment(), capture_output=True, text=True, check=True
        )

    return run


@pytest.fixture(scope="session")
def egg(deploy, tmp_path_factory):
    path = tmp_path_factory.mktemp("egg") / "project.egg"
    deploy("--build-egg", path)
    return path


@pytest.fixture(scope="session")
def nodes(egg, tmp_path_factory):
    """Two nodes with the project. Only the second has SITE_LOGIN in its environment."""
    with ExitStack() as stack:
        pair = []
        for env in ({}, {"SITE_LOGIN": "ada:hunter2"}):
            pair.append(Scrapyd(tmp_path_factory.mktemp("node"), env))
            stack.callback(pair[-1].stop)
        yield [node.add(egg) for node in pair]


@pytest.fixture
def new_node(checkout, tmp_path_factory):
    """Start an empty node for this test alone."""
    with ExitStack() as stack:

        def start(**options):
            node = Scrapyd(tmp_path_factory.mktemp("node"), **options)
            stack.callback(node.stop)
            return node.wait_until_up()

        yield start
