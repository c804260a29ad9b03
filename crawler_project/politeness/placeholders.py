"""Placeholders, such as "Withdrawn" or "No reviews yet": barren pages that stand where a real one might.

A copy of a known page shows that its kind of URL is another view. A placeholder shows no such thing, so it
says as little of the next URL as a 404 does.
"""

from dataclasses import dataclass

from crawler_project.content.extraction import Extraction
from crawler_project.content.novelty import count_filters
from crawler_project.store.patterns import Tally

#: A page with more characters than its title and the template of its kind has content, if only a copy.
_MOST_TEXT = 80
#: For each fruitful page of a kind. Beyond that, it is a form that each record links to, or the like.
_MOST_PLACEHOLDERS = 1000
_MOST_KINDS = 1000
#: A record may link to its tabs. A page with more links to its own path is a listing, with its filters.
_MOST_TABS = 10


@dataclass(slots=True)
class _Kind:
    #: The hashes of the lines of its first barren page.
    template: frozenset[int]
    placeholders: int = 0


class Placeholders:
    def __init__(self) -> None:
        self._kinds: dict[tuple[str, str], _Kind] = {}

    def admit(self, url: str, page: Extraction, tally: Tally) -> bool:
        """Is this barren page a placeholder that its kind can afford? If so, it is counted."""
        if page.asks_password or count_filters(url, page) > _MOST_TABS:
            return False
        lines, key = page.text.split("\n"), (tally.site, tally.pattern)
        if (kind := self._kinds.get(key)) is None:
            if len(self._kinds) >= _MOST_KINDS:
                del self._kinds[next(iter(self._kinds))]
            kind = self._kinds[key] = _Kind(frozenset(map(hash, lines)))
        own = sum(len(line) for line in lines if hash(line) not in kind.template and line not in page.title)
        if own > _MOST_TEXT or kind.placeholders >= _MOST_PLACEHOLDERS * max(1, tally.fruitful):
            return False
        kind.placeholders += 1
        return True
