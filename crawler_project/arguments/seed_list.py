"""Seeds in little memory: a list of a million is the start of a crawl, and must not outweigh it."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice

_BLOCK = 10_000


class SeedList:
    def __init__(self, urls: Iterable[str] = ()) -> None:
        self._blocks: list[bytes] = []
        self._length = 0
        digest, rest = hashlib.sha256(), iter(urls)
        while block := list(islice(rest, _BLOCK)):
            text = "\n".join(block).encode()
            digest.update(text + b"\n")
            self._blocks.append(zlib.compress(text, 1))
            self._length += len(block)
        self.digest = digest.hexdigest()

    def __iter__(self) -> Iterator[str]:
        for block in self._blocks:
            yield from zlib.decompress(block).decode().split("\n")

    def __len__(self) -> int:
        return self._length

    @property
    def first(self) -> str:
        return next(iter(self))
