"""Sites with far more URLs than content, and honest sites that look like them. Each is a route function."""

import calendar
import random
from datetime import date
from urllib.parse import parse_qsl, urlencode, urlsplit

NOINDEX = '<meta name="robots" content="noindex">'
FILTERS = ["colour", "size", "brand", "fabric", "fit", "season", "origin", "price"]
EVENTS = [-14, -9, -3, 0, 4, 7, 12, 18, 23]


def html(title, *lines, head=""):
    return f"<title>{title}</title>{head}<h1>{title}</h1>" + "".join(f"<p>{line}</p>" for line in lines)


def link(href, text="more"):
    return f'<a href="{href}">{text}</a> '


def prose(seed):
    return " ".join(random.Random(seed).choices(["wren", "heron", "river", "reed", "tide", "nest"], k=30))


def query(hit):
    return dict(parse_qsl(urlsplit(hit.path).query))


def shop(*, paged=True, inline=False):
    """100 items and 8 filters of 6 values. Without pages, most items are only found through a filter."""
    chance = random.Random(1)
    items = [{name: chance.choice("abcdef") * 3 for name in FILTERS} for _ in range(100)]

    def route(hit):
        if hit.path.startswith("/item/"):
            return html(f"Item {hit.path[6:]}", prose(hit.path))
        chosen = query(hit)
        number = int(chosen.pop("page", 1))
        found = [n for n, item in enumerate(items) if chosen.items() <= item.items()]
        shown = [link(f"/item/{n}", f"Item {n}") for n in found[number * 20 - 20 : number * 20]]
        filters = [
            link("/?" + urlencode(chosen | {name: v * 3}), v * 3) for name in FILTERS for v in "abcdef"
        ]
        more = link("/?" + urlencode(chosen | {"page": number + 1})) * (paged and len(found) > number * 20)
        heading = ", ".join(f"{name}: {value}" for name, value in chosen.items())
        listing = ["".join(shown)] if inline else shown
        return html(f"Shop {heading}", *filters, f"{len(found)} results", *listing, more)

    return route


def endless_calendar(address, *, days=False):
    """`address` makes a month's URL from `year`, `month` and `offset`. Month 0 is at the root too."""

    def url(offset):
        year, month = divmod(2026 * 12 + offset, 12)
        return address.format(year=year, month=month + 1, offset=offset)

    offsets = {url(offset): offset for offset in range(-1100, 1100)} | {"/": 0}

    def route(hit):
        if hit.path.startswith("/event/"):
            return html(f"Event {hit.path[7:]}")
        if (offset := offsets.get(hit.path)) is None:
            return html(f"Nothing on {hit.path}") if days else None
        year, month = divmod(2026 * 12 + offset, 12)
        weeks = calendar.monthcalendar(year, month + 1)
        cell = (lambda day: link(f"{url(offset)}/{day}", day)) if days else str
        grid = "".join("<tr>" + "".join(f"<td>{cell(day) if day else ''}" for day in week) for week in weeks)
        event = link(f"/event/{EVENTS.index(offset)}", "Concert") if offset in EVENTS else "No events"
        around = link(url(offset - 1), "earlier") + link(url(offset + 1), "later")
        return html(f"{date(year, month + 1, 1):%B %Y}", f"<table>{grid}</table>", event, around)

    return route


def listing(pages, *, head="", shown=1, inline=False):
    """Five items a page. Each page links to the `shown` next ones, and all but the first have `head`."""

    def route(hit):
        if hit.path.startswith("/item/"):
            return html(f"Item {hit.path[6:]}")
        number = int(query(hit).get("page", 1))
        items = [
            f"Item {n} {prose(n)}" if inline else link(f"/item/{n}")
            for n in range(number * 5 - 5, number * 5)
        ]
        later = [link(f"/list?page={n}") for n in range(number + 1, min(number + shown, pages) + 1)]
        return html("Listing", *items, "".join(later), head=head * (number > 1))

    return route


def wiki(articles, *, head=""):
    """Each article has a history with text of its own, and a copy to print. All pages have `head`."""

    def route(hit):
        if hit.path == "/":
            return html("Wiki", *(link(f"/wiki/Bird_{n}") for n in range(articles)), head=head)
        if hit.path.startswith("/wiki/"):
            name = hit.path[6:]
            views = [link(f"/w?title={name}&do={view}") for view in ("history", "print")]
            return html(name, prose(name), *views, head=head)
        name = query(hit).get("title")
        if query(hit).get("do") == "history":
            return html(f"History of {name}", prose(hit.path), head=head + NOINDEX)
        return name and html(name, prose(name), head=head)

    return route
