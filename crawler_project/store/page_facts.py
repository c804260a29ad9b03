"""What an audit reads from a job's kept pages. The tables are temporary: the job stays as it is."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import orjson

from crawler_project.store.database import Database
from crawler_project.store.graph import FETCHED, IS_HTML, URL_COLUMNS, Url

_TABLES = {
    "page_facts": "(id INTEGER PRIMARY KEY, facts BLOB NOT NULL)",
    "page_anchors": "(id INTEGER PRIMARY KEY, names BLOB NOT NULL)",
    # `url` is only kept for a link whose target the job does not know.
    "page_links": "(page, place, target, url, fragment, text, rel, role, PRIMARY KEY (page, place))"
    " WITHOUT ROWID",
}
_LINKS = """
    SELECT page, referrer.url, page_links.target, coalesce(page_links.url, target.url), fragment, text, rel,
        role
    FROM page_links CROSS JOIN urls AS referrer ON referrer.id = page
    LEFT JOIN urls AS target ON target.id = page_links.target
"""


class FoundLink(NamedTuple):
    """A link, and where it stands."""

    page: int
    referrer: str
    #: None if the job has not seen the URL.
    target: int | None
    url: str
    fragment: str
    text: str
    rel: str
    role: str

    @property
    def address(self) -> str:
        return f"{self.url}#{self.fragment}" if self.fragment else self.url


class PageFactTables:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._execute, self._value = database.execute, database.value
        for name, columns in _TABLES.items():
            self._execute(f"DROP TABLE IF EXISTS temp.{name}")
            self._execute(f"CREATE TEMP TABLE {name} {columns}")

    def kept_pages(self) -> Iterator[tuple[int, str]]:
        """The ID and key of each HTML page that this run fetched and kept."""
        return self._execute(
            f"SELECT id, key FROM urls WHERE {FETCHED} AND {IS_HTML}"
            " AND key IN (SELECT key FROM snapshots) ORDER BY id"
        )

    def add_page(self, page: int, facts: bytes, anchors: bytes) -> None:
        self._execute("INSERT INTO page_facts VALUES (?, ?)", (page, facts))
        self._execute("INSERT INTO page_anchors VALUES (?, ?)", (page, anchors))

    def add_links(self, links: Iterable[Sequence[Any]]) -> None:
        """Each has the columns of `page_links`."""
        self._database.execute_many("INSERT INTO page_links VALUES (?, ?, ?, ?, ?, ?, ?, ?)", links)

    def index_links(self) -> None:
        self._execute("CREATE INDEX temp.links_by_target ON page_links (target)")

    def pages(self) -> Iterator[tuple[Url, bytes | None]]:
        """Each HTML page that was fetched, with its facts if it was read."""
        query = f"""
            SELECT {URL_COLUMNS}, facts FROM urls LEFT JOIN page_facts USING (id)
            WHERE {FETCHED} AND {IS_HTML} ORDER BY id
        """
        return ((Url._make(row[:-1]), row[-1]) for row in self._execute(query))

    def facts(self, page: int) -> bytes | None:
        facts: bytes | None = self._value("SELECT facts FROM page_facts WHERE id = ?", (page,))
        return facts

    def anchors(self, page: int) -> set[str] | None:
        """What a fragment may name on the page. None if that is not known."""
        names = orjson.loads(self._value("SELECT names FROM page_anchors WHERE id = ?", (page,)) or "null")
        return None if names is None else set(names)

    def _links(self, rest: str, *parameters: object) -> Iterator[FoundLink]:
        return map(FoundLink._make, self._execute(f"{_LINKS} {rest}", parameters))

    def links(self) -> Iterator[FoundLink]:
        return self._links("ORDER BY page, place")

    def links_from(self, page: int) -> Iterator[FoundLink]:
        return self._links("WHERE page = ? ORDER BY place", page)

    def links_to(self, targets: Collection[int]) -> Iterator[FoundLink]:
        return self._links(
            "WHERE page_links.target IN (SELECT value FROM json_each(CAST(? AS TEXT)))"
            " ORDER BY page_links.target, page, place",
            orjson.dumps(list(targets)),
        )

    def links_to_unknown(self) -> Iterator[FoundLink]:
        return self._links("WHERE page_links.target IS NULL ORDER BY page, place")

    def links_with_fragments(self) -> Iterator[FoundLink]:
        """By target."""
        return self._links("WHERE fragment != '' AND page_links.target ORDER BY page_links.target, page")

    def links_as_json(self) -> Iterator[tuple[int, int, str]]:
        """Each page, the number of its links, and those as an array of arrays."""
        link = "json_array(coalesce(target, url), fragment, text, rel, role)"
        return self._execute(f"SELECT page, count(*), json_group_array({link}) FROM page_links GROUP BY page")

    def targets(self, page: int, roles: Sequence[str]) -> list[int]:
        places = ", ".join("?" * len(roles))
        query = f"SELECT target FROM page_links WHERE page = ? AND target AND role IN ({places})"
        return [target for (target,) in self._execute(query, (page, *roles))]

    def unknown_targets(self, roles: Sequence[str]) -> tuple[int, str]:
        """How many URLs the job has not seen, and an example."""
        places = ", ".join("?" * len(roles))
        query = "SELECT count(DISTINCT url), min(url) FROM page_links WHERE target IS NULL"
        number, example = self._execute(f"{query} AND role IN ({places})", roles).fetchone()
        return number, example or ""

    def count_links(self) -> int:
        return int(self._value("SELECT count(*) FROM page_links"))
