"""URLs that never end."""

import re

_NESTED_QUERY = re.compile(r"\?|%(?:25)*3F", re.IGNORECASE)


def is_trap(url: str) -> bool:
    """Has this URL grown out of a relative link, or a return address, applied again and again?"""
    address, _, query = url.partition("?")
    if query and len(_NESTED_QUERY.findall(query)) >= 3:
        return True
    segments = address.split("/")[3:]
    repeats = len(segments) - len(set(segments))
    if repeats < 3:
        return False
    # Dates, versions and map tiles repeat numbers in earnest.
    words = [segment for segment in segments if not segment.isdigit()]
    word_repeats = len(words) - len(set(words))
    return repeats >= 7 or word_repeats >= 5 or (word_repeats >= 3 and _has_triple(words))


def _has_triple(words: list[str]) -> bool:
    return any(
        words[start : start + size] * 3 == words[start : start + 3 * size]
        for size in (1, 2)
        for start in range(len(words))
    )
