"""Responses from betamax cassettes, to test callbacks with no server."""

import os
from pathlib import Path

import requests
from betamax import Betamax
from scrapy import Request
from scrapy.http import HtmlResponse


def replay(cassette, url):
    """The recorded answer to `url`. With RECORD=1 in the environment, a missing one is fetched and kept."""
    session = requests.Session()
    session.trust_env = False
    recorder = Betamax(session, cassette_library_dir=Path(__file__).with_name("cassettes"))
    mode = "new_episodes" if os.environ.get("RECORD") else "none"
    with recorder.use_cassette(cassette, record=mode, preserve_exact_body_bytes=True):
        answer = session.get(url)
    # requests has undone the compression already.
    headers = {name: value for name, value in answer.headers.items() if name.lower() != "content-encoding"}
    return HtmlResponse(
        answer.url, status=answer.status_code, headers=headers, body=answer.content, request=Request(url)
    )
