"""Where a host name leads. One look-up serves the private-address guard, the server's pace and libcurl."""

import asyncio
import socket
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from cachetools import TTLCache
from scrapy.settings import BaseSettings
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError
from twisted.internet.threads import deferToThread

from crawler_project.politeness.shortage import Shortage, shortage_behind

#: IP addresses, the best first.
Addresses = tuple[str, ...]

#: The system does not tell a record's own lifetime.
_CACHE_SECONDS = 600


def evident_addresses(host: str) -> Addresses:
    """Those that take no look-up: an IP address, or a name under `localhost` (RFC 6761 6.3)."""
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return ("127.0.0.1", "::1")
    with suppress(ValueError):
        return (str(ip_address(host)),)
    return ()


class Names:
    def __init__(self, settings: BaseSettings) -> None:
        size = settings.getint("DNSCACHE_SIZE") if settings.getbool("DNSCACHE_ENABLED") else 0
        self._cache: TTLCache[str, Addresses] = TTLCache(size, _CACHE_SECONDS)
        self._timeout = settings.getfloat("DNS_TIMEOUT")
        resolvers = (str(settings[name]) for name in ("DNS_RESOLVER", "TWISTED_DNS_RESOLVER"))
        self._has_own_resolver = not all(name.startswith("scrapy.") for name in resolvers)

    async def addresses(self, host: str) -> Addresses:
        """Empty if the name is not found."""
        try:
            return self._cache[host]
        except KeyError:
            found = evident_addresses(host) or await self._look_up(host)
        if found and self._cache.maxsize:
            self._cache[host] = found
        return found

    async def _look_up(self, host: str) -> Addresses:
        try:
            async with asyncio.timeout(self._timeout):
                if self._has_own_resolver:
                    from twisted.internet import reactor

                    resolver: Any = reactor
                    return (await maybe_deferred_to_future(resolver.resolve(host)),)
                return await maybe_deferred_to_future(deferToThread(_ask_system, host))
        except (OSError, DNSLookupError) as error:
            if lacking := shortage_behind(getattr(error, "errno", None)):
                raise Shortage(lacking) from None
            return ()


def _ask_system(host: str) -> Addresses:
    # As bytes, which Python passes on without its own, stricter rules for names.
    records = socket.getaddrinfo(host.encode(), None, type=socket.SOCK_STREAM)
    return tuple(dict.fromkeys(str(record[4][0]) for record in records))
