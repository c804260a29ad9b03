"""Who the crawl is logged in as, and which sites are told."""

import hashlib
import re
from base64 import urlsafe_b64decode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import orjson
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.python import to_unicode, without_none_values
from w3lib.http import basic_auth_header

from crawler_project.fetch.cookie_file import SavedCookie, read_cookies
from crawler_project.job.contract import contract_of
from crawler_project.refusal import WrongArguments
from crawler_project.urls.domains import registrable_domain
from crawler_project.urls.parts import host_of, is_local, site_of
from crawler_project.urls.secrets import is_plain_header, is_secret_name, names_user

_USER_COOKIE = re.compile(r"user_?(name|id)$|^user$|_logged_in", re.IGNORECASE)


def site_headers(settings: BaseSettings) -> dict[str, Any]:
    """SITE_HEADERS, with the credentials that stock Scrapy would send to every host."""
    headers = without_none_values(settings.getdict("DEFAULT_REQUEST_HEADERS"))
    secret = {name: value for name, value in headers.items() if is_secret_name(name)}
    if (settings["HTTPAUTH_USER"] or settings["HTTPAUTH_PASS"]) and not settings["HTTPAUTH_DOMAIN"]:
        secret["Authorization"] = basic_auth_header(settings["HTTPAUTH_USER"], settings["HTTPAUTH_PASS"])
    given = settings.getdict("SITE_HEADERS")
    if settings["SITE_AUTH"]:
        user, _, password = settings["SITE_AUTH"].partition(":")
        given["Authorization"] = basic_auth_header(user, password, "utf-8")
    return secret | given


def saved_cookies(settings: BaseSettings) -> list[SavedCookie]:
    path = settings["COOKIES_FILE"]
    try:
        return read_cookies(Path(path).read_text(encoding="utf-8-sig")) if path else []
    except (OSError, ValueError) as error:
        raise WrongArguments(f"cookies: cannot read {path}: {error}") from None


class Recipients:
    """The seeds' sites that get the user's credentials."""

    def __init__(self, settings: BaseSettings) -> None:
        hosts = re.split(r"[\s,;]+", " ".join(settings.getlist("SECRETS_FOR")).lower().strip())
        self._hosts = {site_of(host if "://" in host else f"//{host}") for host in hosts if host}
        # Cookies from a file name their own hosts, and so does a login.
        self._has_secrets = not all(map(is_plain_header, site_headers(settings)))
        self._is_part = settings.getbool("SPREAD_JOB")
        self._domain: str | None = None

    def include(self, seed: str) -> bool:
        """Raises WrongArguments if the user has yet to say."""
        if self._hosts:
            return not self._hosts.isdisjoint(("all", site_of(seed), host_of(seed).removeprefix("www.")))
        if self._has_secrets and not is_local(seed):
            domain = registrable_domain(host_of(seed), tenants=True)
            self._domain = self._domain or domain
            if domain != self._domain:
                raise WrongArguments(
                    f"The seeds are under several domains ({self._domain}, {domain}). Say which hosts get "
                    "your credentials, with -a secrets_for=HOST,... or -a secrets_for=all."
                )
        return True

    def check(self, seeds: Iterable[str]) -> None:
        if self._has_secrets and set(map(self.include, seeds)) == {False} and not self._is_part:
            raise WrongArguments(
                "secrets_for: it names no seed's host, so no site would get the credentials."
            )


class Credentials:
    """An add-on. It sets JOB_USER: None for nobody, else a digest of the user's name, or "" if unknown."""

    def __init__(self, crawler: Crawler) -> None:
        settings, spider = crawler.settings, crawler.spider
        Recipients(settings).check(contract_of(spider).seeds)
        settings.set("JOB_USER", _user(settings), "cmdline")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


def _user(settings: BaseSettings) -> str | None:
    headers = [(name.lower(), to_unicode(value)) for name, value in site_headers(settings).items()]
    headers += [("authorization", to_unicode(login)) for login in settings.getdict("SITE_LOGINS").values()]
    others = ("LOGIN_URL", "COOKIES_FILE", "HTTPAUTH_USER", "SEED_SECRETS")
    if all(is_plain_header(name) for name, _ in headers) and not any(settings[name] for name in others):
        return None
    names = {name.lower() for name in _user_names(settings, headers) if name}
    return hashlib.sha256(orjson.dumps(sorted(names))).hexdigest()[:16] if names else ""


def _user_names(settings: BaseSettings, headers: list[tuple[str, str]]) -> Iterator[str]:
    yield settings["HTTPAUTH_USER"]
    for field, value in settings.getdict("LOGIN_FORM").items():
        if names_user(field):
            yield value
    cookies = [(cookie.name, cookie.value) for cookie in saved_cookies(settings)]
    for name, value in headers:
        if name == "cookie":
            cookies += [pair.strip().partition("=")[::2] for pair in value.split(";")]
        elif name == "authorization":
            yield _authorized_user(*value.partition(" ")[::2])
    # What follows the name in such a cookie, as its expiry does, changes with each login.
    yield from (re.split(r"\||%7C", value)[0] for name, value in cookies if _USER_COOKIE.search(name))


def _authorized_user(scheme: str, token: str) -> str:
    """The user of basic authentication (RFC 7617), or the subject of a JSON Web Token (RFC 7519)."""
    with suppress(ValueError, LookupError, TypeError):
        if scheme.lower() == "basic":
            return urlsafe_b64decode(token).decode(errors="replace").partition(":")[0]
        return str(orjson.loads(urlsafe_b64decode(token.split(".")[1] + "=="))["sub"])
    return ""
