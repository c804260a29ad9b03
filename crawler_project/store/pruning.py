"""Clearing away automatic job folders whose loss costs nothing."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from crawler_project.refusal import Refusal
from crawler_project.store.folders import lock, newest_first, peek
from crawler_project.store.states import Reason
from crawler_project.store.store import Store

JOBS_KEPT = 10
#: The last run of a command is what its next run is compared with, for so long.
BASELINE_DAYS = 100


@dataclass(frozen=True, slots=True)
class _Facts:
    command: tuple[str, str | None]
    is_finished: bool
    #: A budget stopped it, so it can be continued.
    is_cut: bool
    has_output: bool
    baseline: str


def clear_old_jobs() -> None:
    times = newest_first()
    if len(times) <= JOBS_KEPT:
        return
    jobs: dict[Path, _Facts] = {}
    for folder in times:
        with peek(folder) as store:
            if store:
                jobs[folder] = _facts(store)
    needed = {job.baseline for job in jobs.values() if not job.is_finished}
    newer: list[_Facts] = []
    for folder, job in jobs.items():
        is_superseded = any(other.command == job.command and job.is_cut >= other.is_cut for other in newer)
        is_spent = job.is_finished and job.has_output and not job.is_cut
        is_stale = is_spent and times[folder] < time.time() - BASELINE_DAYS * 86400
        if len(newer) >= JOBS_KEPT and (is_superseded or is_stale) and folder.name not in needed:
            _remove(folder)
        elif job.is_finished:
            newer.append(job)


def _facts(store: Store) -> _Facts:
    is_cut = store.get("is_cut")
    return _Facts(
        (store.get("identity"), store.get("user")),
        store.is_finished,
        store.tallies.has_skipped(Reason.BUDGET) if is_cut is None else is_cut,
        any(Path(name).is_file() for name in store.facts("output ")),
        Path(store.get("baseline") or "").parent.name,
    )


def _remove(folder: Path) -> None:
    with suppress(Refusal):
        lock(folder).release()  # A job that is running stays.
        shutil.rmtree(folder, ignore_errors=True)
