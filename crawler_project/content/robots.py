"""What a site asks of crawlers: robots.txt, robots meta tags and headers, and Retry-After."""

import re
from collections.abc import Iterable
from email.utils import mktime_tz, parsedate_tz
from operator import itemgetter

from cachetools import TTLCache
from protego import Protego

from crawler_project.content.snapshot import pack, unpack
from crawler_project.urls.resolve import resolve

#: RFC 9309 2.5 asks for at least 500 KiB.
MAX_ROBOTS_SIZE = 2 * 1024 * 1024

_RECORD = re.compile(r"\s*(user[- ]?agent|[a-z-]+)\s*[:\s]\s*([^#]*)", re.IGNORECASE)
_RULES = ("allow", "dis")
_PLAIN_START = re.compile("/[a-zA-Z0-9]{2}|/$")
# A rule for /index.html also speaks of /.
_RULE_START = re.compile(r"^([^:\n]*: (/(?!index)[a-zA-Z0-9]{2})?.*)", re.MULTILINE)
#: Parsed rules take 25 times their size, so only so many bytes of them are kept that way.
_parsed: TTLCache[bytes, tuple[Protego, int]] = TTLCache(
    MAX_ROBOTS_SIZE * 5 // 4, 600, getsizeof=itemgetter(1)
)
_TOKEN = re.compile(r"\*(?!\S)|[\w-]*", re.ASCII)
_DIRECTIVES_WITH_VALUE = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")


def is_unreachable(status: int) -> bool:
    """Does this answer for a robots.txt forbid everything for now (RFC 9309 2.3.1.4)?"""
    return status >= 500 or status == 429


def product_token(user_agent: str) -> str:
    """The name that a robots.txt calls this agent by."""
    return _token(user_agent.rpartition("compatible;")[2].strip())


def _token(text: str) -> str:
    match = _TOKEN.match(text)
    return match[0].lower() if match else ""


_NO_RULES = pack(b"")


class RobotsTxt:
    """The rules of one robots.txt for one product token.

    Protego matches the paths. The group is chosen here, because Protego would give `crawler_project`
    the group of `crawler`, where RFC 9309 2.2.1 wants the whole token.
    """

    def __init__(self, body: bytes, token: str) -> None:
        groups: dict[str, list[str]] = {}
        agents: set[str] = set()
        #: The agents of the last run of User-agent lines.
        named: set[str] = set()
        after_rule = after_record = False
        self.sitemaps: list[str] = []
        for line in body[:MAX_ROBOTS_SIZE].lstrip(b"\xef\xbb\xbf").splitlines():
            if not (record := _RECORD.match(line.decode(errors="replace"))):
                continue
            name, value = record[1].lower(), record[2].strip()
            if name.startswith("user") and name.endswith("agent"):
                if after_rule:
                    agents, after_rule = set(), False
                if after_record:
                    named, after_record = set(), False
                if (agent := _token(value)) in (token, "*"):
                    agents.add(agent)
                    named.add(agent)
                    groups.setdefault(agent, [])
            elif name == "sitemap":
                self.sitemaps.append(value)
            else:
                # RFC 9309 2.2.4: other records, such as Crawl-delay, do not end a group's agents.
                # Yet whoever writes a delay means it for the agents just above it.
                is_rule = name.startswith(_RULES)
                after_rule, after_record = after_rule or is_rule, True
                for agent in agents if is_rule else named:
                    groups[agent].append(f"{name}: {value}")
        records = groups.get(token, groups.get("*", []))
        rules = "\n".join(record for record in records if record.startswith(_RULES))
        self._packed_rules, self._size = pack(rules.encode()), len(rules) + 100
        others = _parse(record for record in records if not record.startswith(_RULES))
        rate = others.request_rate("*")
        #: The least seconds between requests, from Crawl-delay and Request-rate; 0 if there is neither.
        self.delay = max(others.crawl_delay("*") or 0, rate.seconds / rate.requests if rate else 0)

    def sitemap_urls(self, url: str) -> list[str]:
        """Those that it names, resolved against `url`."""
        return list(dict.fromkeys(filter(None, (resolve(url, loc) for loc in self.sitemaps))))

    def allows(self, url: str) -> bool:
        if self._packed_rules == _NO_RULES:
            return True
        if known := _parsed.get(self._packed_rules):
            return known[0].can_fetch(url, "*")
        rules = unpack(self._packed_rules).decode()
        _parsed.expire()
        # One file may fill the cache. Many share a quarter of it.
        if _parsed.currsize + self._size > _parsed.maxsize // (4 if _parsed else 1):
            return _parse(_rules_that_may_match(rules, url)).can_fetch(url, "*")
        parsed = _parse([rules])
        _parsed[self._packed_rules] = parsed, self._size
        return parsed.can_fetch(url, "*")


def _parse(records: Iterable[str]) -> Protego:
    return Protego.parse("\n".join(["user-agent: *", *records]))


def _rules_that_may_match(rules: str, url: str) -> list[str]:
    """Leaves out those whose path plainly begins otherwise. Protego judges the rest."""
    path = "/" + "".join(url.split("/", 3)[3:])
    if not (start := _PLAIN_START.match(path)):
        return [rules]
    return [rule for rule, own in _RULE_START.findall(rules) if not own or own == start[0]]


def directives(values: Iterable[str], token: str) -> set[str]:
    """The directives for `token` in robots meta tags and X-Robots-Tag headers, with `none` spelt out."""
    found: set[str] = set()
    for value in values:
        addressed = True
        for part in value.lower().split(","):
            agent, colon, rest = part.partition(":")
            if colon and re.fullmatch(r"\s*[\w-]+\s*", agent):
                if agent.strip() in _DIRECTIVES_WITH_VALUE:
                    continue
                addressed, part = agent.strip() == token, rest
            if addressed:
                found.update(part.replace(";", " ").split())
    return found | {"noindex", "nofollow"} if "none" in found else found


def retry_after(value: str, date: str, now: float) -> float | None:
    """The seconds that a Retry-After header asks for. A date counts by the server's clock (`date`)."""
    if re.fullmatch(r"\s*\d+(\.\d+)?\s*", value, re.ASCII):
        return min(float(value), 10 * 365 * 86400)
    until, sent = _timestamp(value), _timestamp(date)
    return None if until is None else max(0, until - (now if sent is None else sent))


def _timestamp(http_date: str) -> float | None:
    parts = parsedate_tz(http_date)
    try:
        return mktime_tz((*parts[:9], parts[9] or 0)) if parts else None
    except (ValueError, OverflowError):
        return None
