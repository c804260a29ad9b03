"""Taking back what was recorded of a URL, because it turned out not to be the site's real answer."""

from collections.abc import Collection

import orjson

from crawler_project.store.database import Database
from crawler_project.store.resume import WAITING_AGAIN
from crawler_project.store.store import Store

#: The fact that lists the answers which may have been a wall's.
SUSPECTS = "suspect answers"
_GIVEN = "(SELECT value FROM json_each(CAST(?1 AS TEXT)))"
_NO_OUTCOME = "status = NULL, error = NULL, fault = NULL, detail = NULL, target = NULL"


def ask_again(store: Database, url_ids: Collection[int]) -> None:
    """Put failed URLs back in the queue, without their error rows."""
    ids = (orjson.dumps(list(url_ids)),)
    store.execute(f"DELETE FROM rows WHERE late AND url IN {_GIVEN}", ids)
    store.execute(
        f"UPDATE urls SET state = 'queued', {_NO_OUTCOME} WHERE state = 'failed' AND id IN {_GIVEN}", ids
    )


def withdraw_walled(store: Database, url_ids: Collection[int], linked: Collection[int] = ()) -> None:
    """Put URLs back in the queue that a wall has answered for. What only the wall led to is no page.

    `linked` has what good pages that are not stored yet link to.
    """
    ids = (orjson.dumps(list(url_ids)),)
    led_to = store.execute(
        f"SELECT id FROM urls WHERE (id IN {_GIVEN} OR state = 'queued') AND ("
        f" hops AND id IN (SELECT target FROM urls WHERE id IN {_GIVEN} AND target != id)"
        f" OR referrer AND NOT hops AND id IN (SELECT target FROM edges WHERE page IN {_GIVEN})"
        f" AND id NOT IN (SELECT target FROM edges WHERE page NOT IN {_GIVEN}))",
        ids,
    ).fetchall()
    _forget_outcomes(store, ids, WAITING_AGAIN)
    discard_walled(store, {url_id for (url_id,) in led_to}.difference(linked))


def withdraw_suspects(store: Store) -> None:
    """A kill may have come between a wall's first answer and its discovery.

    This comes before `resume.reopen`, which sees to it that requests that waited in memory are made again.
    """
    if suspects := store.get(SUSPECTS):
        withdraw_walled(store, suspects)
        store.set(SUSPECTS, [])
    store.rows.hold_back(None)


def discard_walled(store: Database, url_ids: Collection[int]) -> None:
    _forget_outcomes(store, (orjson.dumps(list(url_ids)),), "'skipped', reason = 'wall'")


def _forget_outcomes(store: Database, ids: tuple[bytes], state: str) -> None:
    first_row = store.get("held_from_row") or 0
    store.execute(f"DELETE FROM rows WHERE id >= ?2 AND url IN {_GIVEN}", (*ids, first_row))
    store.execute(f"DELETE FROM links WHERE page IN {_GIVEN}", ids)
    for table in ("snapshots", "changes"):
        store.execute(f"DELETE FROM {table} WHERE key IN (SELECT key FROM urls WHERE id IN {_GIVEN})", ids)
    store.execute(f"UPDATE urls SET reason = NULL, state = {state}, {_NO_OUTCOME} WHERE id IN {_GIVEN}", ids)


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
