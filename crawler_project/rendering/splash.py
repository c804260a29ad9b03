"""Splash.

A script in Splash cannot call back to the crawler, so a page is rendered in rounds. Each round reports
what the page asked for and did not get; the loader fetches that, and the next round has it.
"""

import asyncio
import json
import time
from base64 import b64encode
from typing import Any

from scrapy.crawler import Crawler

from crawler_project.rendering.answers import Resource
from crawler_project.rendering.loader import Ask, Loader
from crawler_project.rendering.renderer import Rendered, script
from crawler_project.rendering.splash_client import SplashClient

_MAX_ROUNDS = 20
#: A stock Splash refuses a timeout over 90 s.
_MAX_WAIT = 40


class Splash:
    def __init__(self, crawler: Crawler) -> None:
        settings = crawler.settings
        self._client = SplashClient(crawler)
        # One endless loop stops all of Splash. With one page at a time, it is known which page had it.
        self._turn = asyncio.Lock()
        self._timers, self._replay = script("timers.js"), script("replay.js")
        wait = min(settings.getfloat("RENDER_WAIT"), _MAX_WAIT)
        self._arguments = {
            "lua_source": script("render.lua"),
            "user_agent": settings["USER_AGENT"] or "",
            "quiet": settings.getfloat("RENDER_QUIET"),
            "patience": wait,
            "timeout": 2 * wait,
        }

    async def check(self) -> None:
        await self._client.ping()

    async def render(self, html: str, loader: Loader) -> Rendered:
        scripts: dict[str, str | None] = {}
        given: dict[str, Any] = {"answers": {}, "cookies": loader.cookies, "now": int(time.time() * 1000)}
        arguments = self._arguments | {
            "html": html,
            "type": loader.content_type,
            "stay": False,
            "last": False,
        }
        for rounds_left in reversed(range(_MAX_ROUNDS)):
            arguments["prelude"] = f"({self._replay})({json.dumps(given)}); {self._timers}"
            arguments["scripts"] = {url: data or "" for url, data in scripts.items()}
            arguments["last"] = arguments["last"] or not rounds_left
            async with self._turn:
                result = await self._client.execute(loader.url, arguments)
            loader.keep_cookies(result["cookies"])
            if (asks := _asks(result)) and not rounds_left:
                loader.note(f"they still made new requests after {_MAX_ROUNDS} rounds in Splash")
            if asks and not arguments["last"]:
                loads = {key: loader.load(ask) for key, ask in asks.items()}
                arguments["last"] = not await loader.in_time(asyncio.wait(loads.values()))
                for key, load in loads.items():
                    answer = load.result() if load.done() else None
                    if asks[key].is_script:
                        scripts[key] = _data_url(answer)
                    else:
                        given["answers"][key] = _for_replay(answer)
            elif not (left := result.get("left_for")):
                return Rendered(result["html"])
            elif location := loader.destination(left["url"], left["method"]):
                return Rendered(location=location)
            else:
                arguments["stay"] = True
        return Rendered(html)

    async def close(self) -> None:
        """Splash keeps nothing between rounds."""


def _asks(result: dict[str, Any]) -> dict[str, Ask]:
    """Missing scripts come first: what a page asks for without them may be wrong."""
    if result["scripts"]:
        return {url: Ask(url, is_script=True, headers={"Accept": "*/*"}) for url in result["scripts"]}
    return {
        key: Ask(sent["url"], sent["method"], sent["body"].encode(errors="replace"), False, sent["headers"])
        for key, sent in json.loads(result["requests"]).items()
    }


def _data_url(answer: Resource | None) -> str | None:
    if answer and answer.status < 300:
        _, semicolon, charset = answer.headers.get("content-type", "").replace(" ", "").partition(";")
        return f"data:text/javascript{semicolon}{charset};base64,{b64encode(answer.body).decode()}"
    return None


def _for_replay(answer: Resource | None) -> dict[str, Any] | None:
    if answer:
        return {"status": answer.status, "headers": answer.headers, "body": b64encode(answer.body).decode()}
    return None
