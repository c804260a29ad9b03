"""Scrapy's own ways to give a login. The middleware reads its private `_auth` to skip requests with none."""

import pytest
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from w3lib.http import basic_auth_header

from crawler_project.fetch.basic_auth import DomainAuthMiddleware

FOR_DOMAIN = {"HTTPAUTH_USER": "ada", "HTTPAUTH_PASS": "secret", "HTTPAUTH_DOMAIN": "site.test"}
LOGIN = basic_auth_header("ada", "secret")


@pytest.mark.parametrize(
    ("settings", "host", "meta", "sent"),
    [
        (FOR_DOMAIN, "site.test", {}, LOGIN),
        (FOR_DOMAIN, "other.test", {}, None),
        ({}, "site.test", {"http_user": "ada", "http_pass": "secret"}, LOGIN),
        ({}, "site.test", {}, None),
    ],
)
def test_a_login_goes_where_the_settings_or_the_request_say(settings, host, meta, sent):
    request = Request(f"http://{host}/", meta=meta)
    DomainAuthMiddleware.from_crawler(Crawler(Spider, settings)).process_request(request)
    assert request.headers.get("Authorization") == sent
