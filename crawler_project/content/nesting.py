"""Cheap checks before the parse, for markup that an HTML parser's time or memory grows with the square of."""

import re
from collections import Counter

MAX_NESTING = 10_000
#: For the copies that a parser makes of formatting elements that were left open.
_MOST_COPIED_BYTES = 200 * 10**6
#: Measured: what reading a page takes for each element, attribute and byte.
_PER_ELEMENT, _PER_ATTRIBUTE, _PER_BYTE = 600, 150, 8

_CHUNK = 8192
_TAG = re.compile(rb"<(/?)([a-zA-Z][^\s/<>]*)")
# Elements that have no content, or that the next of their kind closes.
_FLAT = frozenset(
    b"a area base br col dd dt embed hr img input li link meta option p param source td th tr track wbr"
    b" circle ellipse line path polygon polyline rect stop use".split()
)
# HTML Standard 13.2.4.3. A new `a` or `nobr` closes the last, so those do not pile up.
_FORMATTING = b"b big code em font i s small strike strong tt u".split()
# A look at the first two letters rules out most other tags in half the time.
_FORMATTING_TAG = re.compile(
    rb"<(/?)(?=[bcefistuBCEFISTU][imotIMOT\s/>])(?i:%s)[\s/>]" % b"|".join(_FORMATTING)
)
_WHOLE_TAG = re.compile(rb"<(/?)([a-zA-Z][^\s/<>]*+)([^<>]*+)")
_CELLS = (b"td", b"th", b"caption")
_ENDING_THE_LAST = (b"p", b"li", b"dd", b"dt")


def memory_to_read(html: bytes) -> int:
    """An estimate, in bytes, for the page's tree and its text."""
    elements = html.count(b"<") - html.count(b"</")
    return _PER_ELEMENT * elements + _PER_ATTRIBUTE * html.count(b'="') + _PER_BYTE * len(html)


def why_not_to_parse(html: bytes) -> str | None:
    """Each check begins with a count that overestimates, which clears nearly every page."""
    tags = html.count(b"<")
    if tags > MAX_NESTING and _may_nest_deeply(html) and _depth_exceeds_limit(html):
        return f"nested over {MAX_NESTING:,} levels deep"
    if _may_leave_much_open(html, tags) and _copies_exceed_limit(html):
        return "it leaves too many formatting elements, such as <font>, open"
    return None


def _may_leave_much_open(html: bytes, tags: int) -> bool:
    """Each formatting element that is open when its block ends is copied into every block that follows."""
    most_open = _MOST_COPIED_BYTES / _PER_ELEMENT / (tags + 1)
    # At worst, half of the tags are left open and the other half begin blocks.
    if tags < 4 * most_open or tags - 2 * html.count(b"</") < most_open:
        return False
    slashes = _FORMATTING_TAG.findall(html)
    return len(slashes) - 2 * slashes.count(b"/") > most_open


def _copies_exceed_limit(html: bytes) -> bool:
    unclosed: dict[bytes, list[bytes]] = {name: [] for name in _FORMATTING}
    alike: Counter[tuple[bytes, bytes]] = Counter()
    per_block = copied = 0
    for match in _WHOLE_TAG.finditer(html):
        is_end, name, attributes = match[1], match[2].lower(), match[3]
        if name in _CELLS:
            if per_block:  # Formatting does not reach past a cell.
                unclosed, alike, per_block = {name: [] for name in _FORMATTING}, Counter(), 0
        elif name not in unclosed:
            if (is_end and name not in (b"a", b"span")) or name in _ENDING_THE_LAST:
                copied += per_block
                if copied > _MOST_COPIED_BYTES:
                    return True
        elif not is_end:
            if alike[name, attributes] < 3:  # The parser keeps three of a kind.
                alike[name, attributes] += 1
                unclosed[name].append(attributes)
                per_block += _copy_size(attributes)
        elif unclosed[name]:
            attributes = unclosed[name].pop()
            alike[name, attributes] -= 1
            per_block -= _copy_size(attributes)
    return False


def _copy_size(attributes: bytes) -> int:
    return _PER_ELEMENT // 3 + _PER_ATTRIBUTE * len(attributes.split()) + len(attributes)


def _may_nest_deeply(html: bytes) -> bool:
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
