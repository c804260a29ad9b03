"""Two public sets of labelled pages, read from checkouts of their repositories, and their measures.

- WCXB (Murrough-Foley/web-content-extraction-benchmark, CC BY 4.0) gives each page's main text. Only its
  `dev` split is read.
- trafilatura's set (adbar/trafilatura, Apache 2.0) gives passages that must and must not be in it.
"""

import argparse
import gzip
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from urllib.parse import urlsplit

from crawler_project.content.snapshot import Snapshot
from crawler_project.content.text import squeeze

FOLDS = 5


@dataclass(frozen=True)
class Page:
    file: Path
    url: str
    kind: str = ""
    text: str | None = None
    wanted: tuple[str, ...] = ()
    unwanted: tuple[str, ...] = ()

    @property
    def site(self) -> str:
        return (urlsplit(self.url).hostname or self.url or self.file.name.split(".")[0]).removeprefix("www.")

    @property
    def fold(self) -> int:
        return zlib.crc32(self.site.encode()) % FOLDS

    @property
    def is_aside(self) -> bool:
        """A fifth of the sites are never trained on."""
        return self.fold == 0

    def snapshot(self) -> Snapshot:
        return Snapshot("http://site.test/", 200, {}, "utf-8", "", 0, self.html().encode())

    def html(self) -> str:
        """Many pages were saved as UTF-8 whatever they declare."""
        data = self.file.read_bytes()
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
        try:
            return data.decode("utf-8-sig")
        except UnicodeDecodeError:
            return data.decode("gb18030" if b"gb2312" in data[:20_000].lower() else "cp1252", "replace")


def from_command_line(description: str | None) -> tuple[list[Page], list[Page]]:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("wcxb", type=Path, help="a checkout of web-content-extraction-benchmark")
    parser.add_argument("trafilatura", type=Path, help="a checkout of trafilatura")
    folders = parser.parse_args()
    return list(wcxb(folders.wcxb)), list(trafilatura(folders.trafilatura))


def wcxb(checkout: Path) -> Iterator[Page]:
    for file in sorted(checkout.glob("dev/ground-truth/*.json")):
        record = json.loads(file.read_bytes())
        kind = (record.get("_internal") or {}).get("page_type", "article")
        yield Page(
            checkout / "dev/html" / f"{file.stem}.html.gz",
            record.get("url") or "",
            kind if isinstance(kind, str) else kind.get("primary", "article"),
            record["ground_truth"].get("main_content") or "",
        )


def trafilatura(checkout: Path) -> Iterator[Page]:
    for url, record in json.loads((checkout / "tests/evaldata.json").read_bytes()).items():
        places = (checkout / "tests" / folder / record["file"] for folder in ("cache", "eval"))
        if file := next(filter(Path.exists, places), None):
            yield Page(file, url, wanted=tuple(record["with"]), unwanted=tuple(record["without"]))


def tokens(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def f1(results: list[tuple[Page, str]]) -> float:
    """Each set's own measure: the mean F1 of each page's words, or the F1 of all the passages."""
    if results[0][0].text is not None:
        return fmean(_word_f1(page.text or "", text) for page, text in results)
    right = wrong = 0
    for page, text in results:
        flat = squeeze(text)
        found = sum(squeeze(passage) in flat for passage in page.wanted)
        right += found
        wrong += len(page.wanted) - found + sum(squeeze(passage) in flat for passage in page.unwanted)
    return 2 * right / (2 * right + wrong)


def _word_f1(wanted: str, found: str) -> float:
    ours, theirs = Counter(tokens(found)), Counter(tokens(wanted))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total()) if ours or theirs else 1
