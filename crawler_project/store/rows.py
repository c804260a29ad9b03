"""The table `rows`. A provisional row (the column `late`) may yet be replaced, so it is written last."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import orjson

from crawler_project.store.database import Database

_NO_LIMIT = 2**62


class RowTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, row: bytes, url_id: int | None = None, *, provisional: bool = False) -> int:
        insert = "INSERT INTO rows (url, late, data) VALUES (?, ?, CAST(? AS TEXT))"
        return self._database.execute(insert, (url_id, int(provisional), row)).lastrowid or 0

    def hold_back(self, first: int | None) -> None:
        """Keep the rows from this ID on out of `final`, because some of them may yet be withdrawn."""
        if first != self._database.get("held_from_row"):
            self._database.set("held_from_row", first)

    def final(self, after: int = 0) -> Iterator[tuple[int, bytes]]:
        """The ID and JSON of each row that will stay as it is."""
        return self._database.execute(
            "SELECT id, CAST(data AS BLOB) FROM rows WHERE id > ? AND id < ? AND NOT late ORDER BY id",
            (after, self._database.get("held_from_row") or _NO_LIMIT),
        )

    def provisional(self) -> Iterator[tuple[int, bytes]]:
        return self._database.execute("SELECT id, CAST(data AS BLOB) FROM rows WHERE late ORDER BY id")

    def provisional_by_site(self) -> Iterator[tuple[str, str]]:
        query = "SELECT site, rows.data FROM rows JOIN urls ON urls.id = rows.url WHERE late"
        return self._database.execute(query)

    def count(self, *, provisional: bool = True) -> int:
        return int(self._database.value("SELECT count(*) FROM rows WHERE ? OR NOT late", (provisional,)))

    def count_without_page(self) -> int:
        """The rows that a spider's start() gave."""
        return int(self._database.value("SELECT count(*) FROM rows WHERE url IS NULL"))

    def by_page(self, *, provisional: bool = True, noindex: bool = True) -> Iterator[tuple[str, list[Any]]]:
        """The URL and the rows of each page. A page's rows are stored side by side."""
        rows = self._database.execute(
            "SELECT coalesce(urls.url, ''), rows.data FROM rows LEFT JOIN urls ON urls.id = rows.url"
            " WHERE (? OR noindex IS NOT 1) AND (? OR NOT late) ORDER BY rows.id",
            (noindex, provisional),
        )
        for url, of_page in groupby(rows, itemgetter(0)):
            yield url, [orjson.loads(data) for _, data in of_page]
