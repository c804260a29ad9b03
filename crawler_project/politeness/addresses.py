"""A public site must not lead the crawler into the private network that it runs in."""

import ipaddress
from typing import Any

from scrapy import Request
from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from crawler_project.job.states import Reason
from crawler_project.parsing.urls import host_of, is_local, resolve
from crawler_project.politeness.failures import Fault, NotFetched


async def check_address(url: str, seed: str, *, proxied: bool) -> None:
    """Raise NotFetched if `url` is private and `seed` is not."""
    if not seed.startswith("http") or not (address := resolve(url, url)):
        return
    host, seed_host = host_of(address), host_of(seed)
    if host != seed_host and await _is_private(host, proxied) and not await _is_private(seed_host, proxied):
        raise NotFetched(Fault(reason=Reason.PRIVATE))


async def check_request(request: Request, seed: str) -> None:
    url = request.url
    if is_local(url):
        # Only a seed that the user typed may be local.
        if url != seed:
            raise NotFetched(Fault(reason=Reason.SCOPE))
        return
    await check_address(url, seed, proxied=bool(request.meta.get("proxy")))


async def _is_private(host: str, proxied: bool) -> bool:
    from twisted.internet import reactor

    if host.rstrip(".").rpartition(".")[2] == "localhost":
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        if proxied:
            return False  # Only the proxy can tell where a name leads.
        try:
            # The download is answered from the same cache, so the name cannot change in between.
            resolver: Any = reactor
            address = ipaddress.ip_address(await maybe_deferred_to_future(resolver.resolve(host)))
        except DNSLookupError:
            return False
    return not (getattr(address, "ipv4_mapped", None) or address).is_global
