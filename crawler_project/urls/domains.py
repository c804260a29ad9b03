"""Registrable domains, by the public suffix list."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tldextract import TLDExtract


@cache
def suffix_list() -> "TLDExtract":
    from tldextract import TLDExtract  # Slow to import and to load

    return TLDExtract(suffix_list_urls=(), cache_dir=None)  # Its own copy: no download


def registrable_domain(host: str, *, tenants: bool = False) -> str:
    """example.co.uk for www.example.co.uk. With `tenants`, ada.github.io is a domain of its own."""
    host = host.rstrip(".")
    if host.count(".") < 2 or re.fullmatch(r"[\d.]+", host):
        return host
    parts = suffix_list()(host, include_psl_private_domains=tenants)
    return parts.top_domain_under_public_suffix or ".".join(host.split(".")[-2:])
