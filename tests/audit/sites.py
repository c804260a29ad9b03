"""Pages that raise no finding unless a test plants one."""

from tests.server import Reply

_PROSE = "The wrens of the creek sing at dawn and nest among the reeds of the marsh. " * 5


def good_page(name, *links, head="", body="", title=None):
    anchors = "".join(f'<li><a href="{link}">to {link}</a>' for link in links)
    title = f"All about {name}" if title is None else title
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<meta name="viewport" content="width=device-width">'
        f'<meta name="description" content="On {name}">{head}'
        f"<body><nav><ul>{anchors}</ul></nav><main><h1>{name}</h1><p>{name}: {_PROSE}</p>{body}</main>"
    )


def sitemap(*urls):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    xml = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    return Reply(xml, headers={"Content-Type": "application/xml"})


def file(content_type, body=""):
    return Reply(body, headers={"Content-Type": content_type})


def run_audit(scrapy, seed, *words):
    return scrapy.run("audit", seed, "-a", "delay=0", "-a", "retries=0", *words)


def issues(scrapy, origin="", *words):
    """The latest job's findings, with the site's own URLs as paths."""
    rows = scrapy.wait(scrapy.start("report", "--table", "issues", "-O", "i.jsonl", *words), "i.jsonl").rows
    return [{name: value.replace(origin, "") for name, value in row.items()} for row in rows]
