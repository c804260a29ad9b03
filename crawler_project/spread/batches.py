"""Which seeds go into one job."""

from collections import Counter
from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass
from math import ceil

from crawler_project.urls.parts import site_of

#: Enough to keep a crawl's 256 places busy. A failed job costs the work of no more than these.
MAX_SITES = 500
#: scrapyd puts the seeds on a command line, where Linux allows 128 KiB for one argument.
MAX_BYTES = 120_000


@dataclass(frozen=True, slots=True)
class Seed:
    url: str
    #: Its own site, then those that it is known to redirect to.
    sites: tuple[str, ...]

    @property
    def size(self) -> int:
        return len(" ".join([self.url, *self.sites[1:]]).encode()) + 1


def root_of(site: str, sites: Container[str]) -> str:
    """The widest of `sites` that `site` is a subdomain of, or else `site` itself."""
    labels = site.split(".")
    parents = (".".join(labels[start:]) for start in range(len(labels) - 1, 0, -1))
    return next((parent for parent in parents if parent in sites), site)


def free_groups(seeds: Collection[Seed], taken: Collection[str], *, subdomains: bool) -> list[list[Seed]]:
    """Seeds that share a site, directly or through others, less the groups that need a `taken` site."""
    sites = {*taken, *(site for seed in seeds for site in seed.sites)}
    leaders = {site: root_of(site, sites) if subdomains else site for site in sites}

    def leader(site: str) -> str:
        while leaders[site] != site:
            site = leaders[site]
        return site

    for seed in seeds:
        for site in seed.sites[1:]:
            leaders[leader(seed.sites[0])] = leader(site)
    blocked = set(map(leader, taken))
    groups: dict[str, list[Seed]] = {}
    for seed in seeds:
        groups.setdefault(leader(seed.sites[0]), []).append(seed)
    return [group for site, group in groups.items() if site not in blocked]


def next_batch(groups: list[list[Seed]], nodes: int) -> list[Seed]:
    """One job's share of `groups`, when so many nodes are ready for one."""
    jobs = nodes * ceil(len(groups) / (nodes * MAX_SITES))
    batch: list[Seed] = []
    room = MAX_BYTES
    # Every nth, because lists of sites tend to have the large ones together.
    for group in groups[::jobs]:
        if batch and sum(seed.size for seed in group) > room:
            continue
        for seed in group:
            if batch and seed.size > room:
                break  # The rest of this site follows when the job is over.
            batch.append(seed)
            room -= seed.size
    return batch


def oversized_site(urls: Iterable[str]) -> str | None:
    """A site whose seeds do not fit into one job."""
    sizes: Counter[str] = Counter()
    for url in urls:
        sizes[site_of(url)] += Seed(url, ()).size
    return next((site for site, size in sizes.items() if size > MAX_BYTES), None)
