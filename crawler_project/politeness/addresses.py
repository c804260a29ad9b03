"""A public site must not lead the crawler into the private network that it runs in."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Any

from scrapy import Request
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from crawler_project.politeness.failures import NotFetched
from crawler_project.store.faults import Fault
from crawler_project.store.states import Reason
from crawler_project.urls.parts import host_of, is_local
from crawler_project.urls.resolve import resolve


async def check_address(url: str, seed: str, *, proxied: bool) -> None:
    """Raise NotFetched if `url` is private and `seed` is not."""
    if not seed.startswith("http") or not (address := resolve(url, url)):
        return
    host, seed_host = host_of(address), host_of(seed)
    if host != seed_host and await _is_private(host, proxied) and not await _is_private(seed_host, proxied):
        raise NotFetched(Fault(Reason.PRIVATE))


async def check_request(request: Request, seed: str) -> None:
    url = request.url
    if is_local(url):
        # Only a seed that the user typed may be local.
        if url != seed:
            raise NotFetched(Fault(Reason.SCOPE))
        return
    await check_address(url, seed, proxied=bool(request.meta.get("proxy")))


async def address_of(host: str, proxied: bool) -> IPv4Address | IPv6Address | None:
    """None if the name is not found, or if only the proxy can tell where it leads."""
    from twisted.internet import reactor

    with suppress(ValueError):
        return ip_address(host)
    with suppress(DNSLookupError):
        # The download is answered from the same cache, so the name cannot change in between.
        resolver: Any = reactor
        return None if proxied else ip_address(await maybe_deferred_to_future(resolver.resolve(host)))
    return None


async def _is_private(host: str, proxied: bool) -> bool:
    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    found = await address_of(host, proxied)
    return found is not None and not (getattr(found, "ipv4_mapped", None) or found).is_global
