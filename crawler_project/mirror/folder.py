"""The mirror's files. Each is replaced in one step, so that no failure leaves half of one."""

import html
import shutil
from collections.abc import Iterable
from functools import lru_cache, partial
from operator import attrgetter
from pathlib import Path
from urllib.parse import quote

from crawler_project.mirror.catalogue import Catalogue, PackedOriginal
from crawler_project.mirror.file_names import file_path
from crawler_project.mirror.references import Role, rewrite
from crawler_project.urls.keys import page_key, twin_key

_STATE = ".mirror"
_ENTRY = "index.html"
_ENTRY_HEAD = b'<!DOCTYPE html><meta charset="utf-8"><meta name="generator" content="crawler_project">\n'


class MirrorFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        #: The keys of the published pages with a form that only the server can answer.
        self.pages_with_forms: list[str] = []
        self._folders: set[str] = set()
        self._drafts = root / _STATE / "drafts"
        self._drafts.mkdir(parents=True, exist_ok=True)
        self._draft = self.draft("file")
        self.catalogue = Catalogue(root / _STATE / "catalogue.sqlite")
        for name in (_STATE, _ENTRY):  # A host may be called either.
            self.catalogue.claim(name, "")

    @staticmethod
    def exists(root: Path) -> bool:
        return (root / _STATE).is_dir()

    def draft(self, name: object) -> Path:
        return self._drafts / str(name)

    def save(
        self, key: str, media_type: str, headers: dict[str, list[str]], content: PackedOriginal | bytes | Path
    ) -> None:
        """An original waits in the catalogue until `publish` knows where its links lead."""
        path = file_path(key, media_type, self.catalogue.claim)
        if not isinstance(content, PackedOriginal):
            self._place(path, content)
        self.catalogue.add(key, path, headers, content if isinstance(content, PackedOriginal) else None)

    def publish(self, paths: dict[str, str], seeds: Iterable[str], *, update: bool) -> Path | None:
        """Write the files whose links are rewritten, and return the page to open.

        Without `update`, those that are there already stay: their new versions may lack requisites.
        """

        @lru_cache(maxsize=50_000)
        def path_of(url: str) -> str | None:
            return paths.get(twin_key(url)) or paths.get(page_key(url))

        @lru_cache(maxsize=50_000)
        def locate(folder: str, url: str) -> str | None:
            return (path := path_of(url)) and _relative(path, folder)

        # New files come first, so that an old page never links to one that is not there yet.
        wanted = [(key, path) for key, path in self.catalogue.rewritten() if paths[key] == path]
        files = [((self.root / path).exists(), path, key) for key, path in wanted]
        for exists, path, key in sorted(files):
            if exists and not update:
                break
            original = self.catalogue.original(key)
            if Role.FORM in map(attrgetter("role"), original.references):
                self.pages_with_forms.append(key)
            content = rewrite(original.source, original.references, partial(locate, path.rpartition("/")[0]))
            if not exists or (self.root / path).read_bytes() != content:
                self._place(path, content)
        return self._write_entry({seed: start for seed in seeds if (start := locate("", seed))})

    def _write_entry(self, starts: dict[str, str]) -> Path | None:
        if not starts:
            return None
        entry, first = self.root / _ENTRY, next(iter(starts.values()))
        if entry.exists() and not entry.read_bytes().startswith(_ENTRY_HEAD):
            return self.root / first  # The user's own file stays.
        lines = [f'<meta http-equiv="refresh" content="0; url={quote(first)}">'] * (len(starts) == 1)
        lines.append("<title>Offline copy</title><h1>Offline copy</h1>")
        lines += [f'<p><a href="{quote(path)}">{html.escape(url)}</a>' for url, path in starts.items()]
        self._place(_ENTRY, _ENTRY_HEAD + "\n".join(lines).encode())
        return entry

    def _place(self, path: str, content: bytes | Path) -> None:
        target = self.root / path
        try:
            if isinstance(content, bytes):
                self._draft.write_bytes(content)
                content = self._draft
            if (folder := path.rpartition("/")[0]) not in self._folders:
                target.parent.mkdir(parents=True, exist_ok=True)
                self._folders.add(folder)
            content.replace(target)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(target)) from None

    def close(self) -> None:
        shutil.rmtree(self._drafts, ignore_errors=True)
        self.catalogue.close()


def _relative(path: str, folder: str) -> str:
    steps = ""
    while folder and not path.startswith(folder + "/"):
        steps, folder = steps + "../", folder.rpartition("/")[0]
    return steps + path.removeprefix(folder + "/")
