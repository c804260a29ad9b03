"""Findings in the form in which a job keeps them, for the next audit to compare with."""

import base64
import gzip
import io
from collections.abc import Iterable, Iterator

import orjson

from crawler_project.store.findings import Issue


def pack(issues: Iterable[Issue], started_at: str) -> dict[str, str]:
    return {"started_at": started_at, "issues": packed_lines(map(tuple, issues))}


def unpack(saved: dict[str, str]) -> Iterator[list[str]]:
    with gzip.open(io.BytesIO(base64.b64decode(saved["issues"]))) as lines:
        yield from map(orjson.loads, lines)


def packed_lines(values: Iterable[object]) -> str:
    """JSON Lines, in gzip, in Base64. Only the compressed form is ever whole in memory."""
    packed = io.BytesIO()
    with gzip.GzipFile(mode="wb", compresslevel=4, fileobj=packed, mtime=0) as file:
        for value in values:
            file.write(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE))
    return base64.b64encode(packed.getbuffer()).decode()
