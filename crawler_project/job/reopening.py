"""What becomes of a job's queue between one run and the next."""

from crawler_project.job.limits import Limits
from crawler_project.job.store import Store

_UNSTORED = """data = '{"request":null}'"""


def was_cut_short(store: Store, limits: Limits) -> bool:
    """Would `limits` let a finished job go further than it did?"""
    old = Limits.from_stored(store.get("limits"))

    def left(condition: str) -> bool:
        return bool(store.value(f"SELECT 1 FROM urls WHERE {condition}"))

    more_pages = limits.pages > old.pages or limits.pages_per_site > old.pages_per_site
    return (limits.depth > old.depth and left("reason = 'depth'")) or (
        more_pages and left("reason = 'budget'")
    )


def reopen(store: Store, limits: Limits) -> None:
    """Queue again whatever was under way, failed for a passing reason, or is within the limits now."""
    store.execute("DELETE FROM rows WHERE late AND (SELECT passing FROM urls WHERE id = rows.url)")
    store.execute(
        f"UPDATE urls SET state = iif({_UNSTORED}, 'held', 'queued'),"
        " reason = NULL, status = NULL, error = NULL"
        " WHERE state = 'active' OR passing OR reason = 'budget' OR (reason = 'depth' AND depth <= ?)",
        (limits.depth,),
    )
    store.execute(
        "UPDATE urls SET state = 'skipped', reason = 'depth'"
        " WHERE state = 'queued' AND kind = 'page' AND depth > ?",
        (limits.depth,),
    )
    # A request that waited in memory is gone. Fetch the page or redirect that made it, to make it again.
    while store.execute(
        f"UPDATE urls SET state = iif({_UNSTORED}, 'held', 'queued'), replay = 1"
        " WHERE state IN ('done', 'failed', 'redirected')"
        " AND (id IN (SELECT referrer FROM urls WHERE state = 'held')"
        " OR target IN (SELECT id FROM urls WHERE state = 'held'))"
    ).rowcount:
        pass


def write_off(store: Store, limits: Limits) -> None:
    """Name the reason for whatever still waits when a crawl has finished."""
    if limits.has_budget:
        for state in ("queued", "held"):
            store.execute(f"UPDATE urls SET state = 'skipped', reason = 'budget' WHERE state = '{state}'")
