"""Where jobs live, and holding one job's folder."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from scrapy.utils.conf import closest_scrapy_cfg

from crawler_project.refusal import Refusal
from crawler_project.store.store import FILE_NAME, Store

_LOCK = "lock"
#: In a named folder that is started afresh: the new store until it takes over, then the old one.
_NEXT, _BEFORE = "next.sqlite", "before.sqlite"


def jobs_root() -> Path:
    """`.scrapy/jobs` in the project, or in the working folder outside one."""
    return Path(closest_scrapy_cfg()).parent.absolute() / ".scrapy" / "jobs"


def folder_prefix(spider: str) -> str:
    return re.sub(r"[^\w.-]", "_", spider) + "-"


def automatic_folders(spider: str, digest: str) -> tuple[list[Path], Path]:
    """The folders of this command's jobs, the newest first, and the name for its next."""
    root, prefix = jobs_root(), f"{folder_prefix(spider)}{digest[:12]}-"
    # A copy, such as "...-1 copy 2", is the user's.
    endings = (path.name.removeprefix(prefix) for path in root.glob(prefix + "*"))
    numbers = sorted(int(ending) for ending in endings if re.fullmatch("[1-9][0-9]*", ending))
    return [root / f"{prefix}{n}" for n in reversed(numbers)], root / f"{prefix}{max(numbers, default=0) + 1}"


def newest_first(prefix: str = "") -> dict[Path, float]:
    """The automatic job folders, each with the Unix time of its last change."""
    times: dict[Path, float] = {}
    for path in jobs_root().glob(f"{prefix}*/{FILE_NAME}*"):
        # Readers touch the shared-memory file, and another process may be clearing a folder away.
        with suppress(FileNotFoundError):
            if not path.name.endswith("-shm") and path.stat().st_size:
                times[path.parent] = max(times.get(path.parent, 0), path.stat().st_mtime)
    return dict(sorted(times.items(), key=lambda item: item[1], reverse=True))


@contextmanager
def peek(folder: Path) -> Iterator[Store | None]:
    """The store, or None if it cannot be opened. The cause is told when it is opened in earnest."""
    try:
        store = Store.open(folder, "peek")
    except Refusal:
        yield None
    else:
        with suppress(sqlite3.DatabaseError), closing(store):
            yield store


def remember_latest(folder: Path) -> None:
    # A crawl with its own JOBDIR need not be able to write here.
    with suppress(OSError):
        jobs_root().mkdir(parents=True, exist_ok=True)
        (jobs_root() / "latest").write_text(str(folder.absolute()), encoding="utf-8")


def find_job(given: str | Path | None) -> Path:
    """The folder that a command's JOB argument means."""
    if given:
        return Path(given)
    with suppress(OSError):
        if (folder := Path((jobs_root() / "latest").read_text(encoding="utf-8"))).is_dir():
            return folder
    raise Refusal("There is no job here yet. Run a crawl first, or name a job folder.")


def lock(folder: Path) -> BaseFileLock:
    """Keep other processes out of `folder` until the result is released or this process dies."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Kept pages may be private. A folder that holds other things too is the user's to share.
        if all(path.name == _LOCK or ".sqlite" in path.name for path in folder.iterdir()):
            folder.chmod(0o700)
        held = FileLock(folder / _LOCK, mode=0o600, thread_local=False)
        held.acquire(blocking=False)
    except Timeout:
        raise Refusal(f"Another process is already running the job in {folder}.") from None
    except OSError as error:
        raise Refusal(f"Cannot use the job folder {folder}: {error}.") from None
    return held


class HeldFolder:
    """A job's folder, locked and with its store open. Until `begin`, nothing in it is replaced."""

    def __init__(self, path: Path, *, fresh: bool) -> None:
        self.path = path
        #: Where `begin` leaves a finished job that it replaces.
        self.before = path / _BEFORE
        self._lock = lock(path)
        #: The store is to take the place of another.
        self.replaces = fresh and (path / FILE_NAME).exists()
        remove_store(path / _NEXT)
        try:
            self.store = Store(path / (_NEXT if self.replaces else FILE_NAME), "write")
        except Refusal:
            self._lock.release()
            raise

    def earlier(self) -> Path:
        """Where the folder's last finished job is just now, if it has one."""
        if self.replaces:
            with peek(self.path) as old:
                if old and old.is_finished:
                    return self.path / FILE_NAME
        return self.before

    def begin(self) -> None:
        if not self.replaces:
            return
        current = self.path / FILE_NAME
        if self.earlier() == current:
            _move_store(current, self.before)
        self.store.commit()
        self.store.close()
        _move_store(self.store.path, current)
        self.store.connect(current, "write")
        self.replaces = False

    def close(self) -> None:
        self.store.close()
        remove_store(self.path / _NEXT)
        self._lock.release()


def remove_store(path: Path) -> None:
    for suffix in ("-wal", "-shm", ""):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def _move_store(source: Path, target: Path) -> None:
    remove_store(target)
    with suppress(FileNotFoundError):
        Path(f"{source}-wal").rename(f"{target}-wal")
    source.rename(target)
    remove_store(source)
