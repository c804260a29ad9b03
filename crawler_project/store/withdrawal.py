"""Taking back what was recorded of a URL, because it turned out not to be the site's real answer."""

from collections.abc import Collection

import orjson

from crawler_project.store.database import Database
from crawler_project.store.resume import WAITING_AGAIN

_GIVEN = "(SELECT value FROM json_each(CAST(?1 AS TEXT)))"
_NO_OUTCOME = "status = NULL, error = NULL, fault = NULL, detail = NULL, target = NULL"


def ask_again(store: Database, url_ids: Collection[int]) -> None:
    """Put failed URLs back in the queue, without their error rows."""
    ids = (orjson.dumps(list(url_ids)),)
    store.execute(f"DELETE FROM rows WHERE late AND url IN {_GIVEN}", ids)
    store.execute(
        f"UPDATE urls SET state = 'queued', {_NO_OUTCOME} WHERE state = 'failed' AND id IN {_GIVEN}", ids
    )


def withdraw_walled(store: Database, url_ids: Collection[int]) -> None:
    """Put URLs back in the queue that a wall has answered for. Where they were redirected to is no page."""
    ids = (orjson.dumps(list(url_ids)),)
    store.execute(
        f"DELETE FROM rows WHERE id >= ?2 AND url IN {_GIVEN}", (*ids, store.get("held_from_row") or 0)
    )
    store.execute(f"DELETE FROM links WHERE page IN {_GIVEN}", ids)
    for table in ("snapshots", "changes"):
        store.execute(f"DELETE FROM {table} WHERE key IN (SELECT key FROM urls WHERE id IN {_GIVEN})", ids)
    targets = store.execute(
        f"SELECT id FROM urls WHERE hops AND (id IN {_GIVEN} OR state = 'queued')"
        f" AND id IN (SELECT target FROM urls WHERE id IN {_GIVEN} AND target != id)",
        ids,
    ).fetchall()
    store.execute(f"UPDATE urls SET state = {WAITING_AGAIN}, {_NO_OUTCOME} WHERE id IN {_GIVEN}", ids)
    for target in targets:
        store.execute("UPDATE urls SET state = 'skipped', reason = 'wall' WHERE id = ?", target)


def withdraw_missing_ids(
    store: Database, many_ids: int, after_position: int | None, url_ids: list[int]
) -> None:
    """Skip the provisional pages that `many_ids` IDs redirect to, those beyond a position, and `url_ids`."""
    store.execute(
        """
        UPDATE urls SET state = 'skipped', reason = 'missing ID'
        WHERE state = 'done' AND id IN (SELECT url FROM rows WHERE late) AND id IN (
            WITH RECURSIVE hop(source, target) AS (
                SELECT id, target FROM urls WHERE state = 'redirected' AND hops = 0
                UNION SELECT source, urls.target FROM hop JOIN urls ON urls.id = hop.target WHERE urls.target
            )
            SELECT target FROM hop GROUP BY target HAVING count(*) >= ?
            UNION SELECT id FROM urls WHERE json_extract(data, '$.position') > ?
            UNION SELECT value FROM json_each(CAST(? AS TEXT))
        )
        """,
        (many_ids, after_position, orjson.dumps(url_ids)),
    )
    missing = "FROM urls WHERE reason = 'missing ID'"
    store.execute(f"DELETE FROM rows WHERE late AND url IN (SELECT id {missing})")
    for table in ("snapshots", "changes"):
        store.execute(f"DELETE FROM {table} WHERE key IN (SELECT key {missing})")
