"""A cheap check of nesting depth before the parse: an HTML parser's time grows with its square."""

import re
from collections import Counter

MAX_NESTING = 10_000

_CHUNK = 8192
_TAG = re.compile(rb"<(/?)([a-zA-Z][^\s/<>]*)")
# Elements that have no content, or that the next of their kind closes.
_FLAT = frozenset(
    b"a area base br col dd dt embed hr img input li link meta option p param source td th tr track wbr"
    b" circle ellipse line path polygon polyline rect stop use".split()
)


def nests_too_deeply(html: bytes) -> bool:
    return _may_nest_deeply(html) and _depth_exceeds_limit(html)


def _may_nest_deeply(html: bytes) -> bool:
    """Overestimate the depth by counting brackets, which clears nearly every page."""
    if len(html) < 3 * MAX_NESTING:
        return False
    depth = 0
    for start in range(0, len(html), _CHUNK):
        end = start + _CHUNK
        depth = max(0, depth + html.count(b"<", start, end) - 2 * html.count(b"</", start, end))
        if depth > MAX_NESTING:
            return True
    return False


def _depth_exceeds_limit(html: bytes) -> bool:
    stack: list[bytes] = []
    unclosed: Counter[bytes] = Counter()
    for match in _TAG.finditer(html):
        name = match[2].lower()
        if not match[1]:
            if name not in _FLAT:
                stack.append(name)
                unclosed[name] += 1
                if len(stack) > MAX_NESTING:
                    return True
                continue
            if name not in (b"td", b"th", b"li"):
                continue
            # A new cell or list item ends whatever the last one left open.
            while stack and stack[-1] in (b"b", b"font", b"i", b"span"):
                unclosed[stack.pop()] -= 1
        elif unclosed[name]:
            while (closed := stack.pop()) != name:
                unclosed[closed] -= 1
            unclosed[name] -= 1
    return False
