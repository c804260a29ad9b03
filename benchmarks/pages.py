"""Made-up pages."""

import random

_chance = random.Random(0)
_WORDS = ["".join(_chance.choices("etaoinshrdlucmfw", k=_chance.randint(2, 9))) for _ in range(30_000)]


def article(number, size, links=10):
    """Page `number` of `size`. All are within a few clicks of page 0, and link all over the site."""
    children = range(number * 10 + 1, min(number * 10 + 11, size))
    targets = [*children, *((number * 7919 + step * 104_729) % size for step in range(links))]
    start = number * 31 % (len(_WORDS) - 300)
    paragraphs = "".join(f"<p>{' '.join(_WORDS[at : at + 50])}</p>" for at in range(start, start + 300, 50))
    anchors = "".join(f'<li><a href="/{target}">Page {target}</a>' for target in targets)
    return f"<!doctype html><title>Page {number}</title><h1>Page {number}</h1>{paragraphs}<ul>{anchors}</ul>"


def articles(size, links=10):
    def route(path):
        return article(int(path[1:]), size, links) if path[1:].isdigit() and int(path[1:]) < size else None

    return route


def with_sitemaps(route, size):
    """Add /sitemap.xml: an index of files of 50,000 URLs."""

    def with_maps(path):
        if path == "/sitemap.xml":
            maps = (f"<sitemap><loc>/map/{start}</loc></sitemap>" for start in range(0, size, 50_000))
            return f"<sitemapindex>{''.join(maps)}</sitemapindex>"
        if path.startswith("/map/"):
            numbers = range(int(path[5:]), min(int(path[5:]) + 50_000, size))
            return "<urlset>" + "".join(f"<url><loc>/{n}</loc></url>" for n in numbers) + "</urlset>"
        return route(path)

    return with_maps


def unit_guides(size):
    """Listings of 50 and guides of five tasks, in Macquarie's markup."""

    def route(path):
        if path.startswith("/units/show_year/"):
            start = int(path.rpartition("=")[2]) * 50
            guides = "".join(
                f'<a class="unit-guide-list-item" href="/unit_offerings/{n}/unit_guide">COMP{1000 + n}</a>'
                for n in range(start, min(start + 50, size))
            )
            more = f'<li class="next_page"><a href="?page={start // 50 + 1}">Next</a>' * (start + 50 < size)
            return f'<div class="table-search-results">{guides}</div>{more}'
        if not path.startswith("/unit_offerings/"):
            return None
        number = int(path.split("/")[2])
        tasks = "".join(
            f'<tr class="assessment-task-row"><td class="title"><a href="#">Task {n}</a>'
            f'<td class="weighting">20%<td class="due">Week {n * 2}'
            for n in range(1, 6)
        )
        header = f"<h1>COMP{1000 + number} – Unit</h1><h3>2026 – Session 1, In person</h3>"
        return (
            f'{article(number, size)}<header class="unit-guide-header-container">{header}</header>'
            f'<section id="assessment-tasks-section"><table>{tasks}</table></section>'
        )

    return route


AWKWARD = {
    "20,000 links": "".join(f'<a href="/{n}">{n}</a>' for n in range(20_000)),
    "10 MB": "".join(article(n, 1) for n in range(4300)),
    "9,000 levels": "<div>x" * 9000,
    "80,000 levels (refused)": "<div>" * 80_000,
}
