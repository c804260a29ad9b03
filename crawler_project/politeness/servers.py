"""The pace of one server, however many sites it hosts."""

import asyncio
from collections import Counter
from time import monotonic
from urllib.parse import urlsplit

from crawler_project.job.sites import Site
from crawler_project.politeness.addresses import parsed_address
from crawler_project.politeness.names import Addresses
from crawler_project.urls.domains import registrable_domain
from crawler_project.urls.parts import host_of

#: So many of a server's sites are crawled at a time, each at its own pace.
LANES = 8


class Server:
    """A site holds a lane from its request until its gap after the answer has passed."""

    def __init__(self) -> None:
        self._lanes = asyncio.Semaphore(LANES)
        self._holders: Counter[Site] = Counter()
        self._waiting = 0
        self._last_turn = 0.0

    def is_crowded(self, site: Site) -> bool:
        """More requests waiting here would only keep other servers' requests out of the downloader."""
        return self._waiting >= 2 * LANES and site not in self._holders

    def next_turn(self, site: Site) -> float:
        """When a site that was turned away should come again."""
        self._last_turn = max(self._last_turn, monotonic()) + max(site.delay, 0.05) / LANES
        return self._last_turn

    async def enter(self, site: Site) -> None:
        if site not in self._holders:
            self._waiting += 1
            try:
                await self._lanes.acquire()
            finally:
                self._waiting -= 1
            if site in self._holders:  # Another of its requests has got a lane meanwhile.
                self._lanes.release()
        self._holders[site] += 1

    def leave(self, site: Site, after: float = 0) -> None:
        if after:
            asyncio.get_running_loop().call_later(after, self.leave, site)
            return
        self._holders[site] -= 1
        if not self._holders[site]:
            del self._holders[site]
            self._lanes.release()


class Servers:
    def __init__(self) -> None:
        self._by_name: dict[str, Server] = {}
        self._by_site: dict[Site, Server] = {}

    def of(self, site: Site, url: str, addresses: Addresses | None) -> Server:
        """Until the site has been reached, it counts as being at the first of its addresses."""
        if site not in self._by_site:
            self.place(site, url, addresses[0] if addresses else None)
        return self._by_site[site]

    def place(self, site: Site, url: str, address: str | None) -> None:
        name = _server_name(url, address) if site.name else ""
        if name not in self._by_name:
            self._by_name[name] = Server()
        self._by_site[site] = self._by_name[name]


def _server_name(url: str, address: str | None) -> str:
    if address is None:
        return registrable_domain(host_of(url))
    # Each port of this machine is a server of the user's own.
    return f"{address} {urlsplit(url).port}" if parsed_address(address).is_loopback else address
