"""An argument that was given in Python, as it would be typed after -a."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

#: A list of these means any of them.
_PATTERN_ARGUMENTS = ("actions", "allow", "deny", "missing", "only")
_LEADING_FLAGS = re.compile(r"^\(\?[a-zL]+\)")


def as_text(name: str, value: Any) -> str:
    if isinstance(value, re.Pattern):
        return _with_flags(value)
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        return str(value)
    members = [as_text(name, member) for member in value]
    if name == "seeds":
        return " ".join(seed.strip().replace(" ", "%20") for seed in members)
    return ("|" if name in _PATTERN_ARGUMENTS else ",").join(members)


def _with_flags(pattern: re.Pattern[str]) -> str:
    """They go on a group, so that they hold for this pattern alone when it is one of several."""
    flags = "".join(letter for letter in "aimsx" if pattern.flags & re.RegexFlag[letter.upper()])
    source = _LEADING_FLAGS.sub("", pattern.pattern) + "\n" * ("x" in flags)  # It may end in a comment.
    return f"(?{flags}:{source})" if flags else source
