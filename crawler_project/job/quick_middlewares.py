"""A page passes fifteen of our middleware methods, and Scrapy takes longer over each call than most take."""

from collections import deque
from collections.abc import Callable, Sequence
from inspect import iscoroutine
from itertools import groupby
from typing import Any

from scrapy import Request
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.http import Response

from crawler_project.settings import DOWNLOADER_MIDDLEWARES_BASE

Method = Callable[..., Any]


def join_own_methods(manager: DownloaderMiddlewareManager) -> None:
    """Make one step of the project's methods that follow one another. A user's own stay as they are."""
    steps: list[Any] = []
    for is_own, group in groupby(manager.methods["process_request"], _is_own):
        methods: list[Any] = list(group)
        steps += [_request_step(methods)] if is_own else methods
    manager.methods["process_request"] = deque(steps)

    # An exception goes to the `process_exception` methods after its place, so a step must not pass one.
    responses = manager.methods["process_response"]
    run: list[Method] = []
    for place, method in enumerate(list(responses)):
        if manager.methods["process_exception"][place] or not (method is None or _is_own(method)):
            run = []
        if method and _is_own(method):
            responses[place] = None if run else _response_step(run)
            run.append(method)


def _is_own(method: Any) -> bool:
    kind = type(getattr(method, "__self__", None))
    path = f"{kind.__module__}.{kind.__name__}"
    return path in DOWNLOADER_MIDDLEWARES_BASE and path.startswith("crawler_project.")


def _request_step(methods: Sequence[Method]) -> Method:
    async def process_request(request: Request) -> Any:
        for method in methods:
            answer = method(request)
            if answer is not None and iscoroutine(answer):
                answer = await answer
            if answer is not None:
                return answer
        return None

    return process_request


def _response_step(methods: Sequence[Method]) -> Method:
    async def process_response(request: Request, response: Response) -> Any:
        for method in methods:
            answer = method(request, response)
            if answer is not response and iscoroutine(answer):
                answer = await answer
            if isinstance(answer, Request):
                return answer
            response = answer
        return response

    return process_response
