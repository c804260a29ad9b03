"""Where a stylesheet names URLs: `url()`, `@import` and `image-set()`."""

import re
from collections.abc import Iterator

_STRING = rb""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_TOKEN = re.compile(
    rb"""/\*.*?(?:\*/|\Z) | \\. | @namespace[^;]*
    | (?P<opener> @import(?:\s|/\*.*?\*/)*+ | (?<![\w-])url\(\s*+ )? (?P<string> %s )
    | (?<![\w-])url\(\s*+ (?P<bare> (?:[^\s"'()\\]|\\[0-9a-f]{1,6}\s?|\\.)*+ ) \s*+\)
    | (?P<set> image-set\( ) | (?P<open> \( ) | (?P<close> \) )"""
    % _STRING,
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def url_spans(css: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each URL, without its quotes."""
    depth = 0  # Of brackets, counted from the `image-set(` that is open.
    for token in _TOKEN.finditer(css):
        match token.lastgroup:
            case "bare":
                yield token.span("bare")
            case "string":
                string = token["string"]
                if (token["opener"] or depth == 1) and len(string) > 1 and string[0] == string[-1]:
                    yield token.start("string") + 1, token.end() - 1
                if depth and token["opener"]:
                    depth += 1
            case "set":
                depth = 1
            case "open" if depth:
                depth += 1
            case "close" if depth:
                depth -= 1


def unescape(url: str) -> str:
    if "\\" not in url:
        return url
    from tinycss2 import parse_component_value_list

    mark = "'" if '"' in url.replace('\\"', "") else '"'
    return str(getattr(parse_component_value_list(mark + url + mark)[0], "value", ""))
