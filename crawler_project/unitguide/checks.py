"""What the summary says about the units that were crawled. It reads the store, so it covers every run."""

import re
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

    def remarks(self, requested: tuple[str, ...]) -> Iterator[str]:
        totals = [
            (rows[0].get("unit_code"), url, sum(row.get("weight_percent") or 0 for row in rows))
            for url, rows in self._store.rows.by_page()
        ]
        empty = [(code, url) for url, code in self._store.facts("empty guide ").items()]
        found = {plain_code(code or "") for code, *_ in [*totals, *empty]}
        # Three thirds are printed as 33.3 each.
        odd = [f"{code or url} ({total:g})" for code, url, total in totals if abs(total - 100) > 0.5]
        yield from _listed("Weights do not sum to 100", odd)
        yield from _listed("Guides with no assessment table", [code or url for code, url in empty])
        yield from _listed("Units not found", [code for code in requested if code not in found])


def _listed(heading: str, names: list[str]) -> Iterator[str]:
    if names:
        rest = f" and {len(names) - _SHOWN:,} more" if len(names) > _SHOWN else ""
        yield f"{heading}: {', '.join(names[:_SHOWN])}{rest}."
