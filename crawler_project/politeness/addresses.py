"""A public site must not lead the crawler into the private network that it runs in."""

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address

from scrapy import Request
from scrapy.settings import BaseSettings

from crawler_project.politeness.failures import NotFetched
from crawler_project.politeness.names import Addresses, Names, evident_addresses
from crawler_project.store.faults import Fault
from crawler_project.store.states import Reason
from crawler_project.urls.parts import host_of, is_local

#: These proxies are given an address. All others are given the name.
_PROXIES_BY_ADDRESS = ("socks4:", "socks5:")


@lru_cache(maxsize=1024)
def parsed_address(address: str) -> IPv4Address | IPv6Address:
    return ip_address(address)


@lru_cache(maxsize=1024)
def is_private(address: str) -> bool:
    parsed = parsed_address(address)
    return not (getattr(parsed, "ipv4_mapped", None) or parsed).is_global


class AddressGuard:
    def __init__(self, settings: BaseSettings) -> None:
        self._names = Names(settings)
        #: Whether a seed's host was private when first looked up: its name may be pointed elsewhere later.
        self._private_seeds: dict[str, bool] = {}

    async def allowed(self, request: Request, url: str, seed: str) -> Addresses | None:
        """The addresses that the request for `url` may go to, or None if only the proxy can tell.

        Raises NotFetched if all are private and the seed is not.
        """
        if not url.startswith(("http:", "https:")):
            # Only a seed that the user typed may be local.
            if is_local(url) and request.url != seed:
                raise NotFetched(Fault(Reason.SCOPE))
            return None
        proxy = request.meta.get("proxy")
        by_name = bool(proxy and not proxy.startswith(_PROXIES_BY_ADDRESS))
        host = host_of(url)
        found = await self._find(host, by_name)
        if found and seed.startswith("http"):
            seed_host, has_private = host_of(seed), any(map(is_private, found))
            if host == seed_host:
                self._private_seeds.setdefault(host, has_private)
            if has_private and not await self._is_private_seed(seed_host, by_name):
                found = tuple(address for address in found if not is_private(address))
                if not found:
                    raise NotFetched(Fault(Reason.PRIVATE))
        return found if found or not by_name else None

    async def _find(self, host: str, by_name: bool) -> Addresses:
        return evident_addresses(host) if by_name else await self._names.addresses(host)

    async def _is_private_seed(self, host: str, by_name: bool) -> bool:
        if host not in self._private_seeds and (found := await self._find(host, by_name)):
            self._private_seeds.setdefault(host, any(map(is_private, found)))
        return self._private_seeds.get(host, False)
