"""A Netscape cookies.txt, as browsers' exporters, curl and wget write it."""

import re
from dataclasses import dataclass

# The standard library's reader insists on one exact title line, and takes expiry 0 for expired.
_COOKIE = re.compile(
    r"(?:#HttpOnly_)?\.?([^\s#]\S*?)(?::\d+)?\t(true|false)\t(/[^\t]*)\t(true|false)"
    r"\t(-?\d+|)(?:\.\d+)?\t([^\t]*)\t?([^\t]*)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class SavedCookie:
    domain: str
    subdomains: bool
    path: str
    secure: bool
    #: None for a session cookie.
    expires: int | None
    name: str
    value: str


def read_cookies(text: str) -> list[SavedCookie]:
    """Raises ValueError with the number, and never the text, of a line that is no cookie."""
    cookies = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        # Copying from a terminal turns the tabs into spaces.
        if match := _COOKIE.fullmatch(line if "\t" in line else "\t".join(line.split(maxsplit=6))):
            domain, subdomains, path, secure, expires, name, value = match.groups()
            for_subdomains, is_secure = subdomains.lower() == "true", secure.lower() == "true"
            expiry = max(int(expires or 0), 0) or None
            cookies.append(SavedCookie(domain.lower(), for_subdomains, path, is_secure, expiry, name, value))
        elif line and not line.startswith("#") and (cookies or "\t" in line):
            raise ValueError(f"line {number} does not have the seven tab-separated fields of a cookies.txt")
    if not cookies:
        raise ValueError("it holds no cookie in the Netscape cookies.txt format")
    return cookies
