"""What every page shares."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Reply(NamedTuple):
    body: bytes
    content_type: str = "text/html; charset=utf-8"
    status: int = 200
    location: str = ""


def static(name: str) -> bytes:
    return (files("crawler_project.practice_site") / "static" / name).read_bytes()


def page(title: str, description: str, content: str, status: int = 200) -> Reply:
    template = static("page.html").decode()
    html = template.format(title=escape(title), description=escape(description), content=content)
    return Reply(html.encode(), status=status)


def not_found() -> Reply:
    content = '<h1>Page not found</h1><p>It may have flown. Try the <a href="/">home page</a>.</p>'
    return page("Page not found", "There is no such page.", content, 404)


def paginate(items: Sequence[T], size: int, path: str, number: str) -> tuple[Sequence[T], str]:
    """Return the items on page `number`, none if there is no such page, and the links to its neighbours."""
    numbers = [str(n) for n in range(1, (len(items) - 1) // size + 2)]
    if number not in numbers:
        return [], ""
    current = int(number)
    links = [f"<li>Page {current} of {len(numbers)}</li>"]
    if current > 1:
        links.insert(0, f'<li class="prev"><a href="{path}?page={current - 1}">← Previous</a></li>')
    if current < len(numbers):
        links.append(f'<li class="next_page"><a href="{path}?page={current + 1}">Next →</a></li>')
    return items[(current - 1) * size : current * size], f'<ul class="pagination">{"".join(links)}</ul>'
