"""The figures that have a target."""

import statistics
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from benchmarks import pages
from benchmarks.measure import FLAT_OUT, PEERS, crawl, median, pages_in, run, stock
from benchmarks.servers import SMALL_MANUALS, made_up, manuals

#: In one environment with Scrapy, Crawlee's pydantic would be loaded by both of the others.
_CRAWLEE_PYTHON = Path(__file__).parent.parent / ".venv-crawlee/bin/python"


def _in_turn(runs, served, commands_for):
    """On each site, run ours and then each peer. Every command writes NAME.jsonl."""
    ratios = defaultdict(list)
    with served as seeds:
        for site, seed in seeds.items():
            commands = commands_for(seed)
            rounds = [[run(command) for command in commands.values()] for _ in range(runs)]
            costs = dict(zip(commands, map(median, zip(*rounds, strict=True)), strict=True))
            for name, cost in costs.items():
                found = pages_in(f"{name}.jsonl")
                missed = len(found - pages_in("ours.jsonl"))
                print(f"{site:18} {name:8} {cost}  {len(found):5} pages, {missed} not in ours")
                if name != "ours":
                    ratios[name].append((cost.wall / costs["ours"].wall, cost.cpu / costs["ours"].cpu))
    for name, pairs in ratios.items():
        wall, cpu = map(statistics.geometric_mean, zip(*pairs, strict=True))
        print(f"Against {name}: {wall:.2f}x in wall time, {cpu:.2f}x in CPU time")


def _ours(seed, **arguments):
    return {"ours": crawl("linkspider", *FLAT_OUT, "-O", "ours.jsonl", seed=seed, **arguments)}


def _with_stock(seed):
    return _ours(seed) | {"stock": stock(seed, "-O", "stock.jsonl")}


def peers(runs):
    """Three real sites: linkspider, a stock CrawlSpider and Crawlee, in turn."""
    crawlee = [_CRAWLEE_PYTHON, PEERS / "crawlee_crawl.py"]
    _in_turn(runs, manuals(), lambda seed: _with_stock(seed) | {"crawlee": [*crawlee, seed, "crawlee.jsonl"]})


def small(runs):
    """Two small real sites, beside a stock CrawlSpider."""
    _in_turn(runs, manuals(SMALL_MANUALS), _with_stock)


def https(runs):
    """The three real sites over https, beside a stock CrawlSpider."""
    _in_turn(runs, manuals(scheme="https"), _with_stock)


def corpus(runs):
    """Each page of the two small sites as Markdown, beside a stock CrawlSpider with trafilatura."""

    def commands(seed):
        peer = stock(seed, "-O", "stock.jsonl", spider="trafilatura_spider.py")
        return _ours(seed, columns="url,status,markdown") | {"stock": peer}

    _in_turn(runs, manuals(SMALL_MANUALS), commands)


def polite(runs):
    """200 sites of 20 pages, 100 ms away, with default settings. Politeness itself takes 20 s."""
    for scheme in ("http", "https"):
        costs, gaps = [], []
        for _ in range(runs):
            with made_up(pages.articles(20), sites=200, latency=0.1, scheme=scheme) as logs:
                Path("seeds.txt").write_text("".join(f"{site}/0\n" for site in logs))
                costs.append(run(crawl("linkspider", "-O", "out.jsonl", seeds="seeds.txt")))
            gaps += [later[0] - earlier[0] for log in logs.values() for earlier, later in pairwise(log)]
        cost, found = median(costs), len(pages_in("out.jsonl"))
        print(f"{scheme:5} {cost}  {found} pages: {cost.wall / 20:.2f}x of 20 s, least gap {min(gaps):.3f} s")


def queue(runs):
    """Queue 1,000,000 URLs from sitemaps, up to the first request for a page; then resume that job."""
    for _ in range(runs):
        with made_up(pages.with_sitemaps(pages.articles(1_000_000), 1_000_000)) as logs:
            ((site, log),) = logs.items()
            command = crawl("sitemapspider", "-a", "delay=0", seed=site)
            for label in ("queue ", "resume"):
                log.clear()
                cost = run(
                    command,
                    until=lambda log=log: log and log[-1][1][1:].isdigit(),
                    keep_jobs=label == "resume",
                )
                print(f"{label} {cost}")


def scale(runs):
    """Pages a second at 100,000 pages over that at 10,000."""
    rates = []
    for size in (10_000, 100_000):
        with made_up(pages.articles(size)) as (site,):
            command = crawl("linkspider", *FLAT_OUT, "-O", "out.jsonl", seed=f"{site}/0")
            cost = median([run(command) for _ in range(runs)])
        rates.append(len(pages_in("out.jsonl")) / cost.wall)
        print(f"{size:7,} pages {cost}  {rates[-1]:.0f} pages/s")
    print(f"Ratio: {rates[1] / rates[0]:.2f}")


def start(runs):
    """From the start of the process to its first request, beside a stock spider with no project."""
    with made_up(pages.articles(1)) as logs:
        ((site, log),) = logs.items()

        def first_request(command):
            log.clear()
            return run(command, until=lambda: log).wall

        commands = (
            crawl("linkspider", "-O", "out.jsonl", seed=f"{site}/0"),
            stock(f"{site}/0", "-O", "out.jsonl"),
        )
        rounds = [list(map(first_request, commands)) for _ in range(5 * runs)]
    ours, bare = map(statistics.median, zip(*rounds, strict=True))
    print(f"ours {ours:.3f} s, stock {bare:.3f} s: {ours / bare:.2f}x")
