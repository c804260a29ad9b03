"""What becomes of a job's queue between one run and the next."""

from crawler_project.store.database import Database
from crawler_project.store.limits import Limits
from crawler_project.store.states import Reason

_UNSTORED = """data = '{"request":null}'"""
#: The state of a URL that is to be fetched again.
WAITING_AGAIN = f"iif({_UNSTORED}, 'held', 'queued')"


def was_cut_short(store: Database, limits: Limits) -> bool:
    """Would `limits` let a finished job go further than it did?"""
    old = Limits.from_stored(store.get("limits"))

    def left(condition: str) -> bool:
        return bool(store.value(f"SELECT 1 FROM urls WHERE {condition}"))

    more_pages = limits.pages > old.pages or limits.pages_per_site > old.pages_per_site
    more_views = old.skips_variants and not limits.skips_variants
    return (
        (limits.depth > old.depth and left("reason = 'depth'"))
        or (more_pages and left("reason = 'budget'"))
        or (more_views and left("pattern IS NOT NULL AND state = 'skipped'"))
    )


def reopen(store: Database, limits: Limits) -> None:
    """Queue again whatever was under way, failed for a passing reason, or is within the limits now."""
    store.execute("DELETE FROM rows WHERE late AND (SELECT passing FROM urls WHERE id = rows.url)")
    store.execute(
        f"UPDATE urls SET state = {WAITING_AGAIN},"
        " reason = NULL, status = NULL, error = NULL, fault = NULL, detail = NULL"
        " WHERE state = 'active' OR passing OR reason = 'budget' OR (reason = 'depth' AND depth <= ?)",
        (limits.depth,),
    )
    store.execute(
        "UPDATE urls SET state = 'skipped', reason = 'depth'"
        " WHERE state = 'queued' AND kind = 'page' AND depth > ?",
        (limits.depth,),
    )
    _replay_forms(store)
    # A request that waited in memory is gone. Fetch the page or redirect that made it, to make it again.
    while store.execute(
        f"UPDATE urls SET state = {WAITING_AGAIN}, replay = 1"
        " WHERE state IN ('done', 'failed', 'redirected')"
        " AND (id IN (SELECT referrer FROM urls WHERE state = 'held')"
        " OR target IN (SELECT id FROM urls WHERE state = 'held'))"
    ).rowcount:
        pass


def _replay_forms(store: Database) -> None:
    """A form that was submitted on the way to what still waits may have been a login: submit it again."""
    forms = {
        url_id
        for (url_id,) in store.execute(f"SELECT id FROM urls WHERE {_UNSTORED} AND key NOT LIKE '%://%'")
    }
    if not forms:
        return
    sources = dict(store.execute("SELECT target, id FROM urls WHERE target"))
    ahead = [url_id for (url_id,) in store.execute("SELECT id FROM urls WHERE state IN ('queued', 'held')")]
    seen = set(ahead)
    for url_id in ahead:
        for before in sources.get(url_id), store.value("SELECT referrer FROM urls WHERE id = ?", (url_id,)):
            if before and before not in seen:
                seen.add(before)
                ahead.append(before)
                if before in forms:
                    store.execute("UPDATE urls SET state = 'held', replay = 1 WHERE id = ?", (before,))


def skip_checks(store: Database, site: str) -> None:
    store.execute(
        "UPDATE urls SET state = 'skipped', reason = ?"
        " WHERE site = ? AND state = 'queued' AND kind = 'check'",
        (Reason.NOT_CHECKED, site),
    )


def write_off(store: Database, limits: Limits, *, resumed: bool) -> None:
    """Name the reason for whatever still waits when a crawl has finished."""
    if not (limits.has_budget or resumed):
        return
    # A request that was done once need not have come up again: a form's token is new each time.
    store.execute("UPDATE urls SET state = iif(target, 'redirected', 'done') WHERE state = 'held' AND replay")
    if limits.has_budget:
        store.execute(
            "UPDATE urls SET state = 'skipped', reason = 'budget' WHERE state IN ('queued', 'held')"
        )
    store.execute(
        "UPDATE urls SET state = 'failed', fault = 'other', error = ?1, detail = ?1 WHERE state = 'held'",
        ("on resume, no page led to it",),
    )
