"""Undoing a Content-Encoding, up to a limit. Scrapy's own would pass on a stream that was cut off."""

import sys
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import brotli
from scrapy.exceptions import DecompressionError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_GZIP_MAGIC, _ZSTD_MAGIC = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"
_CHUNK = 64 * 1024


class OverLimit(Exception):
    """The body unpacks to more than it may."""


def codings_of(values: Iterable[bytes]) -> list[bytes]:
    """In the order of undoing. Browsers pass over what names no compression, such as "UTF-8"."""
    names = [name.strip() for name in b",".join(values).lower().split(b",")]
    return [name for name in reversed(names) if name in _DECODERS]


def decode(body: bytes, codings: list[bytes], limit: int) -> bytes:
    for coding in codings:
        try:
            body = _DECODERS[coding](body, limit)
        except (EOFError, zlib.error, zstd.ZstdError, brotli.error) as error:
            raise DecompressionError(f"The {coding.decode()} body is cut off or damaged: {error}") from None
    return body


def _members(start: Callable[[], Any], magic: bytes, body: bytes, limit: int) -> bytes:
    """A stream may have several members. Anything else after a whole one is passed over."""
    parts, offset = [], 0
    while not offset or (magic and body.startswith(magic, offset)):
        member = start()
        while not member.eof:
            # In chunks, or each of very many members would copy the rest of the body.
            if not (chunk := body[offset : offset + _CHUNK]):
                raise EOFError("it ends early")
            parts.append(member.decompress(chunk, limit + 1))
            offset += len(chunk) - len(member.unused_data)
            if (limit := limit - len(parts[-1])) < 0:
                raise OverLimit
    return b"".join(parts)


def _gzip(body: bytes, limit: int) -> bytes:
    return _members(lambda: zlib.decompressobj(31), _GZIP_MAGIC, body, limit)


def _deflate(body: bytes, limit: int) -> bytes:
    try:
        return _members(zlib.decompressobj, b"", body, limit)
    except zlib.error:  # Some servers leave out zlib's wrapper (RFC 9110 8.4.1.2).
        return _members(lambda: zlib.decompressobj(-15), b"", body, limit)


def _zstd(body: bytes, limit: int) -> bytes:
    return _members(zstd.ZstdDecompressor, _ZSTD_MAGIC, body, limit)


def _brotli(body: bytes, limit: int) -> bytes:
    stream = brotli.Decompressor()
    plain: bytes = stream.process(body, output_buffer_limit=limit + 1)
    if len(plain) > limit:
        raise OverLimit
    if not stream.is_finished():
        raise EOFError("it ends early")
    return plain


_DECODERS = {b"gzip": _gzip, b"x-gzip": _gzip, b"deflate": _deflate, b"zstd": _zstd, b"br": _brotli}
