"""A spider's own requests as JSON, so that they too wait in the store and survive a kill."""

import hashlib
from typing import Any

import orjson
from scrapy import Request, Spider
from scrapy.utils.request import request_from_dict

from crawler_project.urls.secrets import is_plain_header

_SECRET_META = ("http_pass", "ftp_password", "proxy", "proxy_headers")
#: Meta keys that say where a request is in the engine, not what it asks for.
_ENGINE_META = ("depth", "is_start_request", "download_slot", "download_latency", "retry_times", "seed_url")


def to_json(request: Request, spider: Spider) -> dict[str, Any] | None:
    """None if the request may hold a secret, or would not come back the same."""
    if (
        type(request) is not Request
        or request.body
        or request.cookies
        or "@" in "".join(request.url.split("/", 3)[2:3])
        or not all(is_plain_header(name.decode("latin-1")) for name in request.headers)
        or any(key in request.meta for key in _SECRET_META)
    ):
        return None
    if isinstance(text := request.meta.get("link_text"), str):
        request.meta["link_text"] = str(text)  # A CrawlSpider's is lxml's own kind of text.
    stored: dict[str, Any] = {
        "url": request.url,
        "method": request.method,
        "headers": dict(request.headers.to_tuple_list()),
        "meta": request.meta,
        "cb_kwargs": request.cb_kwargs,
        "flags": request.flags,
        "priority": request.priority,
        "dont_filter": request.dont_filter,
    }
    for role in ("callback", "errback"):
        if method := getattr(request, role):
            stored[role] = getattr(method, "__name__", "")
            if getattr(spider, stored[role], None) != method:
                return None
    try:
        exact = orjson.OPT_PASSTHROUGH_SUBCLASS | orjson.OPT_PASSTHROUGH_DATACLASS
        return stored if orjson.loads(orjson.dumps(stored, option=exact)) == stored else None
    except TypeError:
        return None


def from_json(stored: dict[str, Any], spider: Spider) -> Request:
    return request_from_dict(stored, spider=spider)


def callback_name(request: Request) -> str:
    return getattr(request.callback, "__name__", "parse")


def distinction(request: Request) -> str:
    """What tells this start request from another to the same URL; empty for a bare one."""
    meta = {key: value for key, value in request.meta.items() if key not in _ENGINE_META}
    if not meta and not request.cb_kwargs:
        return ""
    described = orjson.dumps([meta, request.cb_kwargs], default=_type_name, option=orjson.OPT_NON_STR_KEYS)
    return " " + hashlib.sha256(described).hexdigest()[:16]


def _type_name(value: object) -> str:
    return type(value).__name__
