"""What counts as a secret: by its name, or by its looks."""

import re
from functools import cache
from urllib.parse import unquote

#: Stands in for a secret part of a URL, with a number after it.
PLACEHOLDER = "REDACTED"

_SECRET_NAME = re.compile(
    r"cookie|authoriz|authentication|(?<!www-)auth(?![a-z])|token|secret|passw|pass$|pwd?$|session|[cx]srf|jwt"
    r"|signature|sig$|key$",
    re.IGNORECASE,
)
_PLAIN_HEADER = re.compile(
    r"accept(-.*)?|cache-control|content-type|dnt|from|origin|pragma|referer|sec-.*|upgrade-insecure-requests"
    r"|user-agent|x-requested-with",
    re.IGNORECASE,
)
_USER_FIELD = re.compile(r"user|name|mail|^log(in)?$|account|member|(?<![a-z])u?id$", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[^\s]{8,}")
_CAPABILITY = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])(?![a-z\d]+(-[a-z]+){2})[\w-]{20,}")


def is_secret_name(name: str) -> bool:
    """Does the name of this header, parameter, field or setting say that it holds a secret?"""
    return _SECRET_NAME.search(name) is not None


def is_plain_header(name: str) -> bool:
    """Is this request header known to say nothing about who is asking? Any other may be a credential."""
    return _PLAIN_HEADER.fullmatch(name) is not None


def names_user(field: str) -> bool:
    """Is this the field of a login form that says who logs in? Any other may be the password."""
    return _USER_FIELD.search(field) is not None and not is_secret_name(field)


def looks_random(value: str) -> bool:
    return _RANDOM.fullmatch(value) is not None and not value.startswith(PLACEHOLDER)


def secrets_in(url: str) -> dict[str, str]:
    """For a URL that the user keeps secret: each secret part of it, as written, by its placeholder."""
    address, _, query = url.partition("?")
    pairs = [pair.rpartition("=")[::2] for pair in query.split("&") if pair.rpartition("=")[2]]
    secret = [(name, value) for name, value in pairs if is_secret_name(name) or looks_random(value)]
    parts = [("", segment) for segment in address.split("/")[3:] if _CAPABILITY.fullmatch(segment)]
    found = {}
    for number, (name, value) in enumerate(parts + (secret or ([] if parts else pairs)), 1):
        # A short value could stand anywhere in a page, so it only counts after its name.
        prefix = f"{name}=" if name and not looks_random(value) else ""
        found[f"{prefix}{PLACEHOLDER}{number}_"] = prefix + value
    return found


def masked(text: str, secrets: dict[str, str]) -> str:
    for placeholder, secret in secrets.items():
        text = _spellings(secret).sub(placeholder, text)
    return text


@cache
def _spellings(secret: str) -> re.Pattern[str]:
    """A page may repeat a secret with its punctuation escaped for a URL, for JSON or for HTML."""

    def escaped(character: str) -> str:
        code = ord(character)
        percent = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
        forms = rf"\\?{re.escape(character)}|(?i:{percent}|\\u{code:04x}|&#x0*{code:x};|&#0*{code};)"
        return character if character.isascii() and character.isalnum() else f"(?:{forms})"

    return re.compile("".join(map(escaped, unquote(secret))))
