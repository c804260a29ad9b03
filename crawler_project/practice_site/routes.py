"""Which URL gives which page."""

from datetime import date
from urllib.parse import parse_qsl, unquote

from crawler_project.practice_site import station, units
from crawler_project.practice_site.layout import Reply, not_found, static

_STATIC = {
    "site.css": "text/css",
    "colours.css": "text/css",
    "wren.svg": "image/svg+xml",
    "creek.svg": "image/svg+xml",
}


def reply_to(target: str, base_url: str) -> Reply:
    path, _, query_string = target.partition("?")
    query = dict(parse_qsl(query_string))
    match [_segment(text) for text in path.split("/")[1:]]:
        case [""]:
            return station.home()
        case ["about"]:
            return station.about()
        case ["birds"]:
            return station.birds(query.get("page", "1"))
        case ["view", int(key)]:
            return station.bird(key)
        case ["news"]:
            return station.news()
        case ["news", int(key)]:
            return station.story(key)
        case ["bulletin"]:
            return Reply(b"", status=301, location="/news")
        case ["calendar", int(year)]:
            return station.calendar(year)
        case ["units"]:
            return units.index()
        case ["units", "show_year", int(year), str(department)]:
            return units.listing(year, department, query.get("page", "1"))
        case ["units", "search", int(year)]:
            return units.search(year, query.get("query", ""))
        case ["units", "archive_search"]:
            return units.archive_search(query.get("year", ""), query.get("query", ""))
        case ["unit_offerings", int(key), "unit_guide"]:
            return units.guide(key)
        case ["unit_offerings", int(key), "unit_guide", "print.pdf"]:
            return units.printed_guide(key)
        case ["static", str(name)] if name in _STATIC:
            return Reply(static(name), _STATIC[name])
        case ["robots.txt"]:
            rules = f"User-agent: *\nDisallow: /calendar/\n\nSitemap: {base_url}/sitemap.xml\n"
            return Reply(rules.encode(), "text/plain")
        case ["sitemap.xml"]:
            return _sitemap(base_url)
    return not_found()


def _segment(text: str) -> int | str:
    return int(text) if text.isdecimal() and len(text) < 20 else unquote(text)


def _sitemap(base_url: str) -> Reply:
    changed = {
        **dict.fromkeys(["/", "/about", "/news", "/units"], date(2026, 9, 14)),
        **{f"/view/{key}": date(2026, 3, key) for key in station.BIRDS},
        **{f"/news/{key}": story.published for key, story in station.NEWS.items()},
    }
    entries = "".join(
        f"<url><loc>{base_url}{path}</loc><lastmod>{day}</lastmod></url>\n" for path, day in changed.items()
    )
    xml = f"""<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{entries}</urlset>
"""
    return Reply(xml.encode(), "application/xml")
