"""Where jobs live: finding, locking and clearing away job folders."""

import re
import shutil
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from scrapy.utils.conf import closest_scrapy_cfg

from crawler_project.refusal import Refusal
from crawler_project.store.store import FILE_NAME, Store

FINISHED_JOBS_KEPT = 10


def jobs_root() -> Path:
    """`.scrapy/jobs` in the project, or in the working folder outside one."""
    return Path(closest_scrapy_cfg()).parent.absolute() / ".scrapy" / "jobs"


def automatic_folders(spider: str, identity: str) -> tuple[list[Path], Path]:
    """The folders of this command's jobs, the newest first, and the name for its next."""
    root = jobs_root()
    prefix = re.sub(r"[^\w.-]", "_", spider) + f"-{identity[:12]}-"
    numbers = sorted(int(path.name.removeprefix(prefix)) for path in root.glob(prefix + "*[0-9]"))
    return [root / f"{prefix}{n}" for n in reversed(numbers)], root / f"{prefix}{max(numbers, default=0) + 1}"


def newest_first() -> list[Path]:
    """The automatic job folders."""
    ages: dict[Path, float] = {}
    for path in jobs_root().glob(f"*/{FILE_NAME}*"):
        # Readers touch the shared-memory file, and another process may be clearing a folder away.
        with suppress(FileNotFoundError):
            if not path.name.endswith("-shm") and path.stat().st_size:
                ages[path.parent] = max(ages.get(path.parent, 0), path.stat().st_mtime)
    return sorted(ages, key=ages.__getitem__, reverse=True)


def remember_latest(folder: Path) -> None:
    # A crawl with its own JOBDIR need not be able to write here.
    with suppress(OSError):
        jobs_root().mkdir(parents=True, exist_ok=True)
        (jobs_root() / "latest").write_text(str(folder.absolute()), encoding="utf-8")


def find_job(given: str | None) -> Path:
    """The folder that a command's JOB argument means."""
    if given:
        return Path(given)
    with suppress(OSError):
        if (folder := Path((jobs_root() / "latest").read_text(encoding="utf-8"))).is_dir():
            return folder
    raise Refusal("There is no job here yet. Run a crawl first, or name a job folder.")


def lock(folder: Path) -> sqlite3.Connection:
    """Keep other processes out of `folder` until the result is closed or this process dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(folder / "lock", timeout=0, check_same_thread=False)
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise Refusal(f"Another process is already running the job in {folder}.") from None
        raise Refusal(f"Cannot use the job folder {folder}: {error}.") from None
    return connection


def delete_store(folder: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        (folder / (FILE_NAME + suffix)).unlink(missing_ok=True)


def clear_old_jobs() -> None:
    folders = newest_first()
    if len(folders) <= FINISHED_JOBS_KEPT:
        return
    for folder in list(filter(_is_finished, folders))[FINISHED_JOBS_KEPT:]:
        shutil.rmtree(folder, ignore_errors=True)


def _is_finished(folder: Path) -> bool:
    with suppress(Refusal, sqlite3.Error), closing(Store.open(folder)) as store:
        return store.is_finished
    return False
