"""Every command imports most of the package, and a long regular expression takes milliseconds to compile."""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        value = vars(self)[name] = getattr(re.compile(self._source, self._flags), name)
        return value


def lazy_regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """As `re.compile`, when one of its methods is first called."""
    return cast("re.Pattern[str]", _LazyPattern(source, flags))
