"""What counts as a secret: by its name, or by its looks."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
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
#: Some tokens happen to have no digit, and some have nothing else.
_NO_WORD = re.compile(r"\d{12}|[a-z][A-Z].*[a-z][A-Z]")
#: In a path, a token is long and no slug, or mixes digits and both cases as no name does.
_LONG_RUN = re.compile(r"[\w+=-]{20,}", re.ASCII)
_SLUG = re.compile(r"[a-z\d]+(-[a-z]+){2}")
_SHORT_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[a-z\d][A-Z])[a-zA-Z\d]{8,}")
_EXTENSION = re.compile(r"(\.[a-z][a-z\d]{1,4})+$")
#: A semicolon or a question mark may also be part of a value.
_NEXT_PARAMETER = re.compile(r"[&#]|[;?](?=[\w.-]+=[^=&])")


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
    address, *rest = re.split(r"[?#]", url, maxsplit=1)
    segments = re.split("[/;]", address)[3:]
    in_query = _parameters(_NEXT_PARAMETER.split("".join(rest)))
    in_path = [(name, value) for name, value in _parameters(segments) if name]
    tokens = [("", token) for token in _path_tokens(segments)]
    secret = [pair for pair in in_path + in_query if is_secret_name(pair[0]) or _is_token(pair[1])]
    if not secret and not any(_LONG_RUN.search(unquote(token)) for _, token in tokens):
        secret = in_query  # Nothing is plainly the secret, so any value may be.
    found = {}
    for number, (name, value) in enumerate(tokens + secret, 1):
        # A short value could stand anywhere in a page, so it only counts after its name or its delimiter.
        before = f"{name}=" if name else url[url.rindex(value) - 1]
        prefix = "" if _is_token(value) else before
        found[f"{prefix}{PLACEHOLDER}{number}_"] = prefix + value
    return found


def _is_token(value: str) -> bool:
    return looks_random(value) or (len(value) >= 12 and _NO_WORD.search(value) is not None)


def _parameters(written: list[str]) -> list[tuple[str, str]]:
    """The names and values. A token may have no name, and one in Base64 may end in "="."""
    pairs = []
    for parameter in written:
        name, equals, value = parameter.partition("=")
        is_bare = not equals or (not value.strip("=") and _is_token(parameter))
        pairs.append(("", parameter) if is_bare else (name, value))
    return [(name, value) for name, value in pairs if value]


def _path_tokens(segments: list[str]) -> Iterator[str]:
    """Without a file's extension, which tells the crawl what to expect."""
    for before, segment in pairwise(["", *segments]):
        if "=" in segment.rstrip("="):
            continue  # It is a parameter.
        stem = _EXTENSION.sub("", segment)
        runs = _LONG_RUN.findall(unquote(stem))
        if (
            any(_is_token(run) and not _SLUG.match(run) for run in runs)
            or _SHORT_TOKEN.fullmatch(stem)
            or (is_secret_name(before) and _is_token(stem))
        ):
            yield stem


def masked(text: str, secrets: dict[str, str]) -> str:
    # The longest first, since one secret may hold another.
    for placeholder in sorted(secrets, key=lambda placeholder: -len(secrets[placeholder])):
        text = _spellings(secrets[placeholder]).sub(placeholder, text)
    return text


@cache
def _spellings(secret: str) -> re.Pattern[str]:
    """A page may repeat a secret with its punctuation escaped for a URL, for JSON or for HTML."""

    def escaped(character: str) -> str:
        code = ord(character)
        percent = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
        forms = rf"\\?{re.escape(character)}|(?i:{percent}|\\u{code:04x}|&#x0*{code:x};|&#0*{code};)"
        return character if character.isascii() and character.isalnum() else f"(?:{forms})"

    return re.compile(re.escape(secret) + "|" + "".join(map(escaped, unquote(secret))))
