"""Who has registered a domain, by RDAP."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson
from whoisit.overrides import iana_overrides
from whoisit.parser import parse_vcard

from crawler_project.survey.answers import Fetch, Unknown
from crawler_project.urls.domains import suffix_list
from crawler_project.urls.parts import host_of


async def owner(host: str, bootstrap_url: str, fetch: Fetch) -> dict[str, str | None]:
    if not (domain := suffix_list()(host).top_domain_under_public_suffix):
        raise Unknown(f"{host} is an IP address or a local name, so no registry lists it")
    try:
        registry = await _registry(domain, bootstrap_url, fetch)
        record = await _json(f"{registry.rstrip('/')}/domain/{domain}", fetch)
        facts = _facts(record)
        if not facts["registrant"] and (registrar := _registrar_record(record)):
            # Registries such as that of .com leave the registrant to the registrar.
            with suppress(Unknown):
                facts["registrant"] = _facts(await _json(registrar, fetch))["registrant"]
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Unknown("the answer is not RDAP") from None
    return {"domain": domain, **facts}


async def _json(url: str, fetch: Fetch) -> Any:
    try:
        return orjson.loads((await fetch(url)).successful().body)
    except Unknown as error:
        raise Unknown(f"{url}: {error}") from None


async def _registry(domain: str, bootstrap_url: str, fetch: Fetch) -> str:
    services = (await _json(bootstrap_url, fetch))["services"]
    registries = {suffix: urls for suffixes, urls in services for suffix in suffixes}
    if host_of(bootstrap_url) == "data.iana.org":
        registries |= iana_overrides["domain"]  # Registries that IANA's list lacks.
    labels = domain.split(".")
    for start in range(len(labels)):  # RFC 9224 4: the longest match.
        if urls := registries.get(".".join(labels[start:])):
            return str(max(urls, key=lambda url: url.startswith("https:")))
    raise Unknown(f"the registry of .{labels[-1]} offers no RDAP")


def _facts(record: Any) -> dict[str, str | None]:
    dates = {event.get("eventAction"): event.get("eventDate", "")[:10] for event in record.get("events", [])}
    return {
        "registrant": next(_names(record, "registrant"), None),
        "registrar": next(_names(record, "registrar"), None),
        "registered": dates.get("registration"),
        "expires": dates.get("expiration"),
    }


def _names(record: Any, role: str) -> Iterator[str]:
    for entity in record.get("entities", []):
        if role in entity.get("roles", []) and (card := parse_vcard(entity.get("vcardArray"))):
            names = card.get("organisation"), card.get("person"), card.get("name")
            yield from (name for name in names if name and "redacted" not in name.lower())
        yield from _names(entity, role)


def _registrar_record(record: Any) -> str | None:
    for link in record.get("links", []):
        is_rdap = link.get("rel") == "related" and link.get("type") == "application/rdap+json"
        if is_rdap and link["href"].startswith(("http://", "https://")):
            return str(link["href"])
    return None
