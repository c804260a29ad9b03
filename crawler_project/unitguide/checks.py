"""What the summary says about the units that were crawled. It reads the store, so it covers every run."""

import re
from collections import Counter
from collections.abc import Iterator

from crawler_project.store.store import Store

_SHOWN = 20


def plain_code(code: str) -> str:
    return re.sub(r"[\s-]", "", code).upper()


class UnitChecks:
    def __init__(self, store: Store) -> None:
        self._store = store

    def note_empty_guide(self, code: str, url: str) -> None:
        self._store.set(f"empty guide {url}", code)

    def note_unread_syllabus(self, url: str) -> None:
        self._store.set(f"unread syllabus {url}", True)

    def note_listing(self, first_page: str, number: int, total: int | None, guides: list[str]) -> bool:
        """Count in the guides on one page of a listing. Return whether to ask for the next page."""
        name = f"listing {first_page}"
        # A listing that the crawl entered in the middle is not meant to be whole.
        known: tuple[int, dict[str, int]] | None  # The total, and the page that each guide was first on.
        known = (total, {}) if number == 1 and total else self._store.get(name)
        if known is None:
            return False
        total, pages = known
        pages = dict.fromkeys(guides, number) | pages
        self._store.set(name, (total, pages))
        # A page that brings nothing new is past the end, or the site ignores its number.
        return number in pages.values() and len(pages) < total

    def cut_listings(self) -> str | None:
        listings = self._store.facts("listing ").items()
        cut = [
            f"{url} ({len(listed):,} of {total:,})"
            for url, (total, listed) in listings
            if len(listed) < total
        ]
        return next(_listed("Listings with fewer guides than they say", cut), None)

    def remarks(self, requested: tuple[str, ...]) -> Iterator[str]:
        found, odd = set(), []
        for url, rows in self._store.rows.by_page():
            code, totals = rows[0].get("unit_code") or "", Counter[str]()
            found |= {plain_code(code), url}
            for row in rows:
                totals[row.get("session")] += row.get("weight_percent") or 0
            # Three thirds are printed as 33.3 each.
            odd += [f"{code or url} ({total:g})" for total in totals.values() if abs(total - 100) > 0.5]
        empty = self._store.facts("empty guide ")
        found |= set(map(plain_code, empty.values()))
        unread = [url for url in self._store.facts("unread syllabus ") if url not in found]
        yield from _listed("Weights do not sum to 100", odd)
        yield from _listed("Guides with no assessment table", [code or url for url, code in empty.items()])
        yield from _listed("Like a syllabus, but no tasks were found", unread, shown=None)
        yield from _listed("Units not found", [code for code in requested if code not in found])


def _listed(heading: str, names: list[str], shown: int | None = _SHOWN) -> Iterator[str]:
    if names:
        left_out = len(names) - len(names[:shown])
        yield f"{heading}: {', '.join(names[:shown])}{f' and {left_out:,} more' if left_out else ''}."
