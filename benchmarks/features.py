"""Every other feature, on a small and a large input."""

import shutil
import sys

from benchmarks import pages
from benchmarks.measure import CRAWLER, FLAT_OUT, crawl, median, run
from benchmarks.servers import MANUALS, SMALL_MANUALS, made_up, manuals

#: An audit that asks no other site.
_INSIDE = ("-a", "check_links=0")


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


def kept(runs):
    """What is done with a real site after its first crawl, and the other ways to make that crawl."""
    with manuals(roots := SMALL_MANUALS | MANUALS) as seeds:
        for site, seed in seeds.items():
            first = crawl("linkspider", *FLAT_OUT, "-O", "out.jsonl", seed=seed)
            settings = {"CONCURRENT_REQUESTS_PER_DOMAIN": 16}
            call = f"crawl('linkspider', seed={seed!r}, delay=0, settings={settings})"
            python = [sys.executable, "-c", f"from crawler_project import crawl; list({call})"]
            _show(f"{site}: audit of the URL", [*CRAWLER, "audit", seed, *FLAT_OUT, *_INSIDE], runs)
            _show(f"{site}: audit of the folder", [*CRAWLER, "audit", roots[site], *_INSIDE], runs)
            _show(f"{site}: crawl() in Python", python, runs)
            _show(f"{site}: first crawl", first, runs)
            for label, command in (
                ("extract", [*CRAWLER, "extract", "-O", "out.jsonl"]),
                ("extract Markdown", [*CRAWLER, "extract", "-a", "columns=url,markdown", "-O", "out.jsonl"]),
                ("recrawl", first),
            ):
                _show(f"{site}: {label}", command, runs, keep_jobs=True)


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
                crawl("mirror", *FLAT_OUT, seed=seed, dir="copy"),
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
            run(crawl("linkspider", *FLAT_OUT, seed=f"{site}/0"))
        for words in (
            "report -O report.html",
            *(
                f"report --table {table} -O out.csv"
                for table in ("issues", "broken", "inlinks", "redirects", "skipped")
            ),
            f"report --why {site}/{size - 1}",
            "concordance -O out.csv",
            "concordance --word page -O out.csv",
        ):
            _show(
                f"{size:6,} pages: {words.partition(' -O')[0][:28]}",
                [*CRAWLER, *words.split()],
                runs,
                keep_jobs=True,
            )
