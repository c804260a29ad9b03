"""What a job has learnt about the kinds of URL on its sites, and the URLs that it has put off for that."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from crawler_project.store.database import Database
from crawler_project.store.faults import Fault

_PUT_OFF = "pattern IS NOT NULL AND state = 'skipped'"
_REQUEUE = "UPDATE urls SET state = 'queued', reason = NULL, detail = NULL"
_MOST_CACHED = 10_000


@dataclass(slots=True, eq=False)
class Tally:
    """The pages of one pattern that were fetched."""

    site: str
    pattern: str
    #: Those that brought something new, or led to it, and those that did neither.
    fruitful: int = 0
    barren: int = 0
    #: Those of the fruitful that only led to something new.
    leads: int = 0
    #: The barren pages that the fruitful ones have paid for.
    allowance: int = 0
    #: What showed them to be barren.
    sign: str = ""
    #: How many URLs had been put off when they were last sampled.
    reviewed: int = 0


class Ancestor(NamedTuple):
    id: int
    url: str
    referrer: int | None
    novelty: str | None
    noindex: int


class PatternTable:
    def __init__(self, database: Database) -> None:
        self._execute, self._value = database.execute, database.value
        self._cached: dict[tuple[str, str], Tally] = {}
        self._changed: set[Tally] = set()

    def tally(self, site: str, pattern: str) -> Tally:
        if (tally := self._cached.get((site, pattern))) is None:
            query = "SELECT * FROM patterns WHERE site = ? AND pattern = ?"
            row = self._execute(query, (site, pattern)).fetchone()
            tally = self._cached[site, pattern] = Tally(*row or (site, pattern))
        return tally

    def change(self, site: str, pattern: str) -> Tally:
        """The tally, to be saved by the next `save`."""
        self._changed.add(tally := self.tally(site, pattern))
        return tally

    def save(self) -> None:
        for tally in self._changed:
            counts = tally.fruitful, tally.barren, tally.leads, tally.allowance, tally.sign, tally.reviewed
            self._execute(
                "REPLACE INTO patterns VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (tally.site, tally.pattern, *counts)
            )
        self._changed = set()
        if len(self._cached) > _MOST_CACHED:
            self._cached = {}

    def sites_with_barren_pages(self) -> set[str]:
        return {site for (site,) in self._execute("SELECT DISTINCT site FROM patterns WHERE barren")}

    def put_off(self, url_id: int, pattern: str, why: Fault) -> None:
        update = "UPDATE urls SET state = 'skipped', pattern = ?, reason = ?, detail = ? WHERE id = ?"
        self._execute(update, (pattern, str(why.code), why.detail, url_id))

    def groups(self, reason: str) -> list[tuple[str, str]]:
        """Each site and pattern with URLs that were put off for this reason."""
        query = f"SELECT DISTINCT site, pattern FROM urls WHERE {_PUT_OFF} AND reason = ?"
        return self._execute(query, (str(reason),)).fetchall()

    def members(self, site: str, pattern: str, reason: str) -> list[tuple[int, int]]:
        """The ID and the referrer of each URL of a group, in the order in which they were found."""
        query = f"SELECT id, referrer FROM urls WHERE {_PUT_OFF} AND site = ? AND pattern = ? AND reason = ?"
        return sorted(self._execute(query, (site, pattern, str(reason))))

    def requeue(self, url_id: int, depth_limit: float, *, as_sample: bool) -> bool:
        """A sample keeps its pattern, and is fetched for that. False if the URL is too deep by now."""
        update = f"{_REQUEUE}, pattern = iif(?, pattern, NULL) WHERE id = ? AND depth <= ?"
        if self._execute(update, (as_sample, url_id, depth_limit)).rowcount:
            return True
        self._execute(
            "UPDATE urls SET reason = 'depth', detail = NULL, pattern = NULL WHERE id = ?", (url_id,)
        )
        return False

    def skipped(self) -> list[tuple[str, str, int]]:
        """The reason, the evidence in words and the number of URLs of each group, the largest first."""
        query = f"""
            SELECT reason, max(detail), count(*) FROM urls WHERE {_PUT_OFF} AND reason IN ('variant', 'trap')
            GROUP BY site, pattern, reason ORDER BY 3 DESC
        """
        return self._execute(query).fetchall()

    def set_novelty(self, url_id: int, novelty: str | None) -> None:
        self._execute("UPDATE urls SET novelty = ? WHERE id = ?", (novelty and str(novelty), url_id))

    def ancestors(self, url_id: int | None) -> Iterator[Ancestor]:
        """The page, the one that led to it, and so on."""
        seen = set()
        while url_id and url_id not in seen:
            seen.add(url_id)
            query = "SELECT id, url, referrer, novelty, noindex FROM urls WHERE id = ?"
            yield (page := Ancestor._make(self._execute(query, (url_id,)).fetchone()))
            url_id = page.referrer

    def save_checksums(self, generation: int, checksums: list[int]) -> None:
        packed = struct.pack(f"<{len(checksums)}I", *checksums)
        self._execute("INSERT INTO checksums VALUES (?, ?)", (generation, packed))
        self._execute("DELETE FROM checksums WHERE generation < ?", (generation - 1,))

    def checksums(self) -> tuple[list[int], list[int], int]:
        """The generation before the latest, the latest, and its number."""
        latest = self._value("SELECT max(generation) FROM checksums") or 0

        def of(generation: int) -> list[int]:
            rows = self._execute("SELECT packed FROM checksums WHERE generation = ?", (generation,))
            return [checksum for (packed,) in rows for (checksum,) in struct.iter_unpack("<I", packed)]

        return of(latest - 1), of(latest), latest
