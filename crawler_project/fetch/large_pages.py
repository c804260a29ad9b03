"""Visits outlive their pages, as when a wall is watched for. They must not keep large ones in memory."""

import asyncio
from dataclasses import replace
from hashlib import sha256

from crawler_project.content.extraction import Extraction
from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit

_LARGE = 250_000
_KEPT_AT_EACH_END = 50_000


def abridged(page: Extraction) -> Extraction:
    """Enough to judge the page by. A digest stands for the middle of a long text."""
    if len(text := page.text) <= _LARGE:
        return page
    digest = sha256(text.encode(errors="replace")).hexdigest()
    word = digest.translate(str.maketrans("0123456789", "ghijklmnop"))  # Numbers would be passed over.
    return replace(page, text=f"{text[:_KEPT_AT_EACH_END]}\n{word}\n{text[-_KEPT_AT_EACH_END:]}")


class LargePages(JobPart):
    """Lets go of a large page and its rows when the store has them, and every part has seen them."""

    def settled(self, visit: Visit) -> None:
        snapshot = visit.outcome.snapshot
        if snapshot and len(snapshot.packed) + sum(map(len, visit.harvest.rows)) > _LARGE:
            asyncio.get_running_loop().call_soon(_lighten, visit)


def _lighten(visit: Visit) -> None:
    outcome = visit.outcome
    outcome.snapshot, visit.harvest.rows = None, []
    outcome.page = outcome.page and replace(outcome.page, rows=[])
