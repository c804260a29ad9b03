"""The head of a response, from the lines that libcurl has read."""

import re

from scrapy.http import Headers

_MEDIA_TYPE = re.compile(rb'(?:^|,)\s*([\w.+-]+/[\w.+-]+)((?:"[^"]*"|[^,])*)')


class ReceivedHeaders(Headers):
    """Headers that remember how they came. A copy does not."""

    #: The status line and the header lines, each with its line break.
    lines: list[bytes] | None = None

    def last(self, name: bytes) -> bytes:
        """The name is in title case, as all are that came. `get` would search for other spellings."""
        values: list[bytes] = dict.get(self, name) or [b""]
        return values[-1]


def headers_of(lines: list[bytes]) -> ReceivedHeaders:
    fields: dict[bytes, list[bytes]] = {}
    for line in lines[1:]:
        name, colon, value = line.partition(b":")
        if colon:
            fields.setdefault(name.strip().title(), []).append(value.strip())
    if (types := fields.get(b"Content-Type")) and (len(types) > 1 or b"," in types[0]):
        fields[b"Content-Type"] = [_content_type(b",".join(types))]
    headers = ReceivedHeaders()
    dict.update(headers, fields)  # Its own methods would search all names for each one.
    headers.lines = lines
    return headers


def _content_type(joined: bytes) -> bytes:
    """Of several, the last counts, and may keep the charset of the one before (Fetch Standard 3.5)."""
    chosen, parameters = b"", b""
    for media_type, own in _MEDIA_TYPE.findall(joined):
        if media_type.lower() != chosen.lower() or b"charset" in own.lower():
            chosen, parameters = media_type, own
    return (chosen + parameters).strip() or joined


def is_chunked(headers: ReceivedHeaders) -> bool:
    return b"chunked" in headers.last(b"Transfer-Encoding").lower()


def announced_length(headers: ReceivedHeaders) -> int | None:
    if is_chunked(headers):
        return None
    length = headers.last(b"Content-Length")
    return int(length) if length.isdigit() and len(length) < 20 else None
