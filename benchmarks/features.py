"""Every other feature, on a small and a large input."""

import shutil

from benchmarks import pages
from benchmarks.measure import CRAWLER, FLAT_OUT, crawl, median, run
from benchmarks.servers import made_up, manuals


def _show(label, command, runs, **options):
    print(f"{label:44} {median([run(command, **options) for _ in range(runs)])}")


def spiders(runs):
    """The other spiders, own fields, WARC and each output format."""
    for size in (300, 3000):
        with made_up(pages.with_sitemaps(pages.articles(size), size)) as (site,):
            links = {"seed": f"{site}/0"}
            cases = [
                (f"linkspider .{suffix}", suffix, links) for suffix in ("jsonl", "csv", "json", "xml", "xlsx")
            ]
            cases += [
                ("linkspider, own fields", "csv", links | {"each": "li", "field.link": "a::attr(href)"}),
                ("linkspider, WARC", "jsonl", links | {"warc": f"{size}.warc.gz"}),
                ("sitemapspider", "jsonl", {"seed": site}),
                ("idspider", "jsonl", {"template": site + "/{id}", "start": 0}),
            ]
            for label, suffix, arguments in cases:
                command = crawl(label.split()[0].rstrip(","), *FLAT_OUT, "-O", f"out.{suffix}", **arguments)
                _show(f"{size:5,} pages: {label}", command, runs)
        with made_up(pages.unit_guides(size)) as (site,):
            seed = f"{site}/units/show_year/2026/Computing?page=0"
            _show(
                f"{size:5,} guides: unitguide",
                crawl("unitguide", *FLAT_OUT, "-O", "out.csv", seed=seed),
                runs,
            )


def awkward(runs):
    """One awkward page each."""
    for label, html in pages.AWKWARD.items():
        with made_up({"/": html}.get) as (site,):
            _show(
                label,
                crawl("linkspider", *FLAT_OUT, "-O", "out.jsonl", seed=site, max_depth=0),
                runs,
                ok=(0, 1),
            )


def mirror(runs):
    """A first copy of each manual, beside wget."""
    with manuals() as seeds:
        for site, seed in seeds.items():
            commands = (
                crawl("mirror", *FLAT_OUT, seed=seed, dir="copy", max_depth=-1),
                ["wget", "-q", "-m", "-p", "-k", "-E", "-P", "copy", seed],
            )
            rounds = []
            for _ in range(runs):
                rounds.append([])
                for command in commands:
                    shutil.rmtree("copy", ignore_errors=True)
                    rounds[-1].append(run(command, ok=(0, 8)))  # wget exits with 8 after a 404.
            ours, wget = map(median, zip(*rounds, strict=True))
            print(f"{site:18} ours {ours} | wget {wget} | {ours.wall / wget.wall:.1f}x as long")


def reports(runs):
    """The reports and the concordance, up to a job of 50,000 pages and 2,000,000 links."""
    for size in (500, 50_000):
        with made_up(pages.articles(size, links=39)) as (site,):
            run(crawl("linkspider", *FLAT_OUT, seed=f"{site}/0", max_depth=-1))
        for words in (
            "report -O report.html",
            *(
                f"report --table {table} -O out.csv"
                for table in ("broken", "inlinks", "redirects", "skipped")
            ),
            f"report --why {site}/{size - 1}",
            "concordance -O out.csv",
            "concordance --word page -O out.csv",
        ):
            _show(f"{size:6,} pages: {words.partition(' -O')[0][:28]}", [*CRAWLER, *words.split()], runs)
