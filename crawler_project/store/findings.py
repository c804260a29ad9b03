"""An audit's findings, and those of the audit before. The tables are temporary: the job stays as it is."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from crawler_project.store.database import Database

#: What findings have in common if one change may mend them all: their detail, and a link's target.
_CAUSE = "iif(referrer != '', substr(url, 1, instr(url || '#', '#') - 1), '') || ' ' || detail"
_PAGE_TO_EDIT = "iif(referrer != '', referrer, url)"
_COLUMNS = "name, url, detail, referrer, text"
_TABLE = f"({_COLUMNS}, is_new DEFAULT 0, is_accepted DEFAULT 0, UNIQUE (name, url, referrer, detail))"


class Issue(NamedTuple):
    """A finding, with the name of its check."""

    check: str
    url: str
    detail: str
    referrer: str
    text: str

    @property
    def target(self) -> str:
        """Where the link leads, without its fragment. Empty if the finding is about a page."""
        return self.url.partition("#")[0] if self.referrer else ""

    @property
    def page_to_edit(self) -> str:
        return self.referrer or self.url


class IssueTally(NamedTuple):
    """Of one check."""

    findings: int
    causes: int
    pages: int
    new: int
    is_of_links: bool


class FindingTables:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._execute, self._value = database.execute, database.value
        for name in ("findings", "earlier_findings"):
            self._execute(f"DROP TABLE IF EXISTS temp.{name}")
            self._execute(f"CREATE TEMP TABLE {name} {_TABLE}")

    def add(self, issues: Iterable[Sequence[str]], *, earlier: bool = False) -> None:
        """A link that a page repeats is one finding, with the first text that it has."""
        self._database.execute_many(
            f"INSERT INTO {'earlier_' * earlier}findings ({_COLUMNS}) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT (name, url, referrer, detail) DO UPDATE SET text = excluded.text WHERE text = ''",
            issues,
        )

    def all(self) -> Iterator[Issue]:
        """Those that are accepted too."""
        return map(Issue._make, self._execute(f"SELECT {_COLUMNS} FROM findings"))

    def accept(self, is_known: Callable[[Issue], bool]) -> int:
        """Set findings aside, and return how many."""
        rows = self._execute(f"SELECT rowid, {_COLUMNS} FROM findings")
        known = [row[:1] for row in rows if is_known(Issue._make(row[1:]))]
        self._database.execute_many("UPDATE findings SET is_accepted = 1 WHERE rowid = ?", known)
        return len(known)

    def mark_new(self) -> None:
        self._execute(f"UPDATE findings AS this SET is_new = NOT {_is_in('earlier_findings')}")

    def gone(self) -> Iterator[Issue]:
        """The earlier findings that this audit lacks."""
        query = f"SELECT {_COLUMNS} FROM earlier_findings AS this WHERE NOT {_is_in('findings')}"
        return map(Issue._make, self._execute(query))

    def tallies(self) -> dict[str, IssueTally]:
        query = f"""
            SELECT name, count(*), count(DISTINCT {_CAUSE}), count(DISTINCT {_PAGE_TO_EDIT}), sum(is_new),
                max(referrer != '')
            FROM findings WHERE NOT is_accepted GROUP BY name
        """
        return {name: IssueTally(*numbers) for name, *numbers in self._execute(query)}

    def of(self, check: str) -> Iterator[Issue]:
        """Those with the commonest cause first."""
        query = f"""
            SELECT {_COLUMNS} FROM findings WHERE name = ? AND NOT is_accepted
            ORDER BY count(*) OVER (PARTITION BY {_CAUSE}) DESC, {_CAUSE}, rowid
        """
        return map(Issue._make, self._execute(query, (check,)))

    def sample(self, check: str, most: int) -> Iterator[tuple[Issue, bool]]:
        """Each with whether it is new. No cause has a second finding here before every cause has one."""
        query = f"""
            SELECT {_COLUMNS}, is_new FROM findings WHERE name = ? AND NOT is_accepted
            ORDER BY row_number() OVER (PARTITION BY {_CAUSE} ORDER BY rowid), rowid LIMIT ?
        """
        return ((Issue._make(row[:-1]), bool(row[-1])) for row in self._execute(query, (check, most)))

    def checks_by_page(self) -> Iterator[tuple[str, str]]:
        """Each page to edit, with each check that it fails."""
        return self._execute(f"SELECT DISTINCT {_PAGE_TO_EDIT}, name FROM findings WHERE NOT is_accepted")


def _is_in(table: str) -> str:
    """The detail does not count: it may hold a time or a number that differs from run to run."""
    return (
        f"EXISTS (SELECT 1 FROM {table} WHERE (name, url, referrer) = (this.name, this.url, this.referrer))"
    )
