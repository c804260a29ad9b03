"""Remembers which page was being read when a run was killed, so that the next run can be wary of it."""

import mmap
from hashlib import blake2b
from pathlib import Path

from crawler_project.job.part import JobPart
from crawler_project.job.visit import Visit
from crawler_project.store.store import Store

_NO_PAGE = bytes(16)


class Suspects(JobPart):
    """A suspect may be innocent: a kill from outside also falls on some page.

    The note is in a mapped file, which costs no system call and outlives the process. The store would need
    a commit for every page.
    """

    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._path = store, folder / "reading"
        self._note: mmap.mmap | bytearray = bytearray(_NO_PAGE)
        self._known: set[str] = set()

    def opened(self) -> None:
        self._known = set(self._store.get("suspects") or ())
        if self._path.exists() and any(left := self._path.read_bytes()):
            self._known.add(left.hex())
            self._store.set("suspects", sorted(self._known))
        with self._path.open("w+b", buffering=0) as file:
            file.write(_NO_PAGE)
            self._note = mmap.mmap(file.fileno(), 0)

    def __contains__(self, visit: Visit) -> bool:
        return bool(self._known) and _digest(visit).hex() in self._known

    def reading(self, visit: Visit | None) -> None:
        self._note[:] = _digest(visit) if visit else _NO_PAGE

    def ending(self, finished: bool) -> None:
        if isinstance(self._note, mmap.mmap):
            self._note.close()
        self._note = bytearray(_NO_PAGE)
        self._path.unlink(missing_ok=True)


def _digest(visit: Visit) -> bytes:
    """Not its ID, which may not have been committed."""
    return blake2b(visit.key.encode(), digest_size=len(_NO_PAGE)).digest()
