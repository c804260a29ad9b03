"""URLs that make one page look like many."""

import re

_NOISE = re.compile(
    r"""(?: utm_\w+ | mtm_\w+ | pk_(?:campaign|kwd|source|medium) | mc_[ce]id | _ga | _gl | _hs(?:enc|mi)
          | [fg]b?clid | [dy]clid | msclkid | [gw]braid | igshid | mkt_tok
          | (?:php|j|asp)sess(?:ion)?id\w* | cfid | cftoken | oscsid | zenid )=.*""",
    re.IGNORECASE | re.VERBOSE,
)
#: These names also number stories and talks. Only the content can tell, and only if the value looks random.
_POSSIBLE_SESSION_ID = re.compile(
    r"""(?: sid | sess(?:ion)?(?:_?(?:id|key|token))? )=
        (?: (?!\d+$)(?-i:[a-f\d]{8,}) | (?-i:(?=.*\d)(?=.+[A-Z])(?=.*[a-z]))[a-z\d]{10,}
          | \d{12,} | (?=.*\d)\w{16,} | [a-f\d-]{36} )
      | s=[a-f\d]{32}""",
    re.IGNORECASE | re.VERBOSE,
)
_PATH_SESSION = re.compile(r";(?:jsessionid|phpsessid|sessionid|sid)=[^/;]*|/\(S\(\w{24}\)\)", re.IGNORECASE)
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)


def page_key(url: str) -> str:
    """What the duplicate check compares. It is never requested."""
    if "#" in url:
        page, _, route = url.partition("#")
        return f"{page_key(page)}#{route}"
    if "%" in url:
        url = _ESCAPE.sub(_plain_escape, url)
    address, _, query = url.partition("?")
    if ";" in address or "(" in address:
        address = _PATH_SESSION.sub("", address)
    if not query:
        return address
    pairs = [pair for pair in dict.fromkeys(query.split("&")) if pair and not _is_left_out(pair)]
    pairs.sort(key=lambda pair: pair.partition("=")[0])
    return f"{address}?{'&'.join(pairs)}" if pairs else address


def possible_session_ids(url: str) -> list[str]:
    """The parameters that `page_key` leaves out, though they may name a page."""
    pairs = url.partition("#")[0].partition("?")[2].split("&")
    return sorted(set(filter(_POSSIBLE_SESSION_ID.fullmatch, pairs)))


def twin_key(url: str) -> str:
    """For a URL whose `page_key` is taken by one with other `possible_session_ids`."""
    return f"{page_key(url)} {'&'.join(possible_session_ids(url))}"


def _is_left_out(pair: str) -> bool:
    return bool(_NOISE.fullmatch(pair) or _POSSIBLE_SESSION_ID.fullmatch(pair))


def _plain_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if _UNRESERVED.match(character) else match[0].upper()
