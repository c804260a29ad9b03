"""PageRank, with the rank of a URL that has no links shared among all."""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

DAMPING = 0.85
_TOLERANCE = 1e-7
_MAX_ROUNDS = 100


def pagerank(nodes: Iterable[int], links: Mapping[int, Sequence[int]]) -> list[float]:
    """The rank of each node, at its index; they sum to 1. Nodes count from 1, and include all in `links`.

    Solving rank = 1 + DAMPING * inflow and scaling the result gives the same ranks as handing on those of
    the dead ends, so the rounds can leave dead ends out. In a crawl, they are most of the URLs.
    """
    ids = list(nodes)
    rank = [0.0] * (max(ids, default=0) + 1)
    for node in ids:
        rank[node] = 1
    for page, share in _shares({page: targets for page, targets in links.items() if targets}):
        for target in links[page]:
            rank[target] += share
    total = sum(rank) or 1
    return [value / total for value in rank]


def _shares(links: Mapping[int, Sequence[int]]) -> Iterable[tuple[int, float]]:
    """What each page passes along each of its links, by Gauss-Seidel iteration."""
    places = {page: place for place, page in enumerate(links)}
    # itemgetter only gives a tuple for two places or more, so each list starts with a share that is 0.
    sources = [[-1, -1] for _ in links]
    for page, place in places.items():
        for target in places.keys() & links[page]:
            sources[places[target]].append(place)
    inflows = [itemgetter(*of_page) for of_page in sources]
    weights = [DAMPING / len(targets) for targets in links.values()]
    shares = [*weights, 0.0]
    for _ in range(_MAX_ROUNDS):
        before = sum(shares)
        for place, inflow in enumerate(inflows):
            shares[place] = (1 + sum(inflow(shares))) * weights[place]
        # Shares only grow, so the change in their sum is the sum of their changes.
        if sum(shares) - before <= _TOLERANCE * before:
            break
    return zip(links, shares, strict=False)
