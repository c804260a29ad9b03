"""Links that act: a request for one changes something on the site. These are the signs in a URL."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from urllib.parse import unquote_plus

from crawler_project.urls.secrets import looks_random
from crawler_project.urls.verbs import (
    OBJECTS,
    REFLEXIVE,
    STATES,
    Verb,
    changes_record,
    is_cart_command,
    verb_in,
    verb_of,
    words_of,
)

_Query = list[tuple[str, str]]

#: Parameters whose value says what to do, and those whose value may as well name a page.
_COMMANDS = {"action", "aktion", "cmd", "command", "do", "op", "operation", "task", "veaction"}
_LOOSE_COMMANDS = {"a", "act", "event", "func", "method", "mode", "sa"}
_ADMIN = {"adm", "admin", "administration", "administrator", "backend", "backoffice", "cpanel"}
_EDITOR = {"compose", "create", "customize", "edit", "editor"}
#: Below these, a verb is what a page is about.
_TOPICS = {"category", "doc", "docs", "manual", "questions", "reference", "tag", "wiki"}
#: Kinds of record that routes name in the singular.
_COLLECTIONS = OBJECTS | {"job", "message", "project"}
_PLURAL = re.compile(r".{3,}s")

_ONE_TIME_TOKEN = re.compile(
    r"(?<![a-z])(wp)?nonce|[cx]srf|^_token$|(authenticity|security|verification|form|sec)_?tok|sesskey"
    r"|(form|post)_?(key|hash)"
)
_ANY_TOKEN = re.compile(r"(?<!page)(?<!next)(?<!continuation)(?<!access)token$|^hash$|^auth$")
#: Parameters that hold what someone typed, or a place to go back to. Any other may hold the path.
_NO_ROUTE = re.compile(
    r"^[sk]$|title|search|query|keyword|term|tag|name|return|redirect|next|url|^ref|filter"
)
_WRITING_SQL = re.compile(
    r"(?:^|;)\s*+(?:(?:alter|create|drop|optimize|repair)\s++(?:database|index|schema|table|user|view)\b"
    r"|delete\s++from\b|(?:insert|replace)\s++into\b|truncate\s++\S|update\s++\S++\s++set\b)",
    re.IGNORECASE,
)
_VOTES = {"up", "down", "yes", "-1"}
_PAGING = re.compile(r"paged?|offset|limit|start|v|version", re.IGNORECASE)
_RECORD = re.compile(r"\d+|[\da-f]{8}[\da-f-]{8,}|.+@.+", re.IGNORECASE)
_DATE = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}(?=/)")
_SCRIPT = re.compile(r"\.(php\d?|aspx?|jsp|cgi|pl|cfm|do|action|json)$", re.IGNORECASE)
_FILE = re.compile(
    r"\.(?:(css|m?js|map|woff2?|ttf)|png|gif|jpe?g|svg|ico|webp|avif|pdf|mp[34])$", re.IGNORECASE
)


class Area(StrEnum):
    """Parts of a site where even looking leaves traces, such as a lock on a post or a new draft."""

    ADMIN = "admin"
    EDITOR = "editor"


@dataclass(frozen=True, slots=True)
class _Segment:
    """A part of a path that may be a verb, and what stands around it. A record is an ID such as 7."""

    name: str
    parents: list[str]
    is_last: bool
    after_record: bool
    #: The record is the next segment or, after the last one, in the query.
    before_record: bool

    @property
    def collection(self) -> str:
        """For the last part of /posts/7/delete, it is `posts`."""
        return self.parents[-2].lower() if len(self.parents) > 1 else ""

    @property
    def is_identifier(self) -> bool:
        """As `complete_task` and `buildWithParameters` are. A title has hyphens, and a file a dot."""
        return self.name.isidentifier()

    @property
    def is_topic(self) -> bool:
        return not _TOPICS.isdisjoint(self.parents)


def acts(url: str, *, logged_in: bool) -> bool:
    """Without a login only clear signs count: /api/users/delete is then a page of a manual."""
    path, query = _split(url)
    if file := _FILE.search(path):
        # An icon may be called delete.png, and a library's folders anything. A file's token only opens it.
        path = "" if file[1] else path.rpartition("/")[0]
    elif query and any(_is_token(name, value, logged_in) for name, value in query):
        return True
    names = _names(path)
    if query and any(_parameter_acts(name, value, names, query, logged_in) for name, value in query):
        return True
    return _path_acts(names, query, logged_in)


def areas(url: str) -> set[Area]:
    path, query = _split(url)
    if _FILE.search(path):
        return set()
    names = [words_of(name) for name in _names(path)]
    commands = [words_of(value) for name, value in query if name.lower() in _COMMANDS | _LOOSE_COMMANDS]
    found = set()
    # /author/admin/ is about a user of that name.
    places = [words for before, words in zip([(), *names], names, strict=False) if not _is_user_list(before)]
    if any(0 < len(words) <= 2 and words[-1] in _ADMIN for words in places + commands):
        found.add(Area.ADMIN)
    edits = _EDITOR | ({"new", "add"} if found else set())
    # A bare edit.php or edit-comments.php lists what can be edited.
    is_list = bool(names) and names[-1][:1] == ("edit",) and _SCRIPT.search(path) and not _names_record(query)
    short = [words for words in commands + ([] if is_list else names[-2:]) if 0 < len(words) <= 2]
    if any(words[0] in edits or words[-1] in edits for words in short):
        found.add(Area.EDITOR)
    return found


def _is_user_list(words: tuple[str, ...]) -> bool:
    return words in (("author",), ("user",), ("users",), ("tag",), ("profile",), ("wiki",))


def _split(url: str) -> tuple[str, _Query]:
    address, _, query = url.partition("?")
    pairs = [unquote_plus(pair).partition("=")[::2] for pair in re.split("[&;]", query)] if query else []
    return "/" + "".join(address.split("/", 3)[3:]), pairs


def _names(path: str) -> list[str]:
    segments = _DATE.sub("", unquote_plus(path) if "%" in path else path).split("/")
    return [_SCRIPT.sub("", name) if "." in name else name for name in segments if name]


def _names_record(query: _Query) -> bool:
    pairs = [(name.lower(), value) for name, value in query if not _PAGING.fullmatch(name)]
    return any(name.endswith("id") or _RECORD.fullmatch(value) for name, value in pairs)


def _is_token(name: str, value: str, logged_in: bool) -> bool:
    if _ONE_TIME_TOKEN.search(name.lower()):
        return bool(value)
    # Some applications make even the token's name a random one.
    has_random_name = len(name) >= 8 and re.fullmatch(r"[\da-f]+", name) and looks_random(name) and value
    return logged_in and bool(
        has_random_name or (_ANY_TOKEN.search("".join(words_of(name))) and looks_random(value))
    )


def _carries_sql(name: tuple[str, ...], value: str, logged_in: bool) -> bool:
    """Database consoles run what a link holds. Without a login, other parameters are taken for a search."""
    is_named_sql, writes = "sql" in name, bool(_WRITING_SQL.search(value))
    if logged_in:
        return writes or (is_named_sql and bool(value))
    return writes and is_named_sql


def _parameter_acts(name: str, value: str, path: list[str], query: _Query, logged_in: bool) -> bool:
    words, told, lower = words_of(name), words_of(value), name.lower()
    if name.startswith("/"):  # index.php?/users/delete/7
        return _path_acts(_names(name), query, logged_in)
    if not words or value.lower() in ("0", "false", "no"):
        return False
    if is_cart_command(words) or (path and len(words) == 1 and is_cart_command((path[-1].lower(), *words))):
        return True
    if _carries_sql(words, value, logged_in):
        return True
    if lower in _COMMANDS or words[-1] == "action" or (logged_in and lower in _LOOSE_COMMANDS):
        verb = max(map(verb_of, told[:4]), default=Verb.NONE) if logged_in else verb_in(told)
        is_order = verb is Verb.WEAK and verb_of(told[0]) is verb and _names_record(query)
        return is_order or verb >= (Verb.NOUN if logged_in and told != ("archive",) else Verb.PLAIN)
    # ?delete=7. With "remove_filter" a listing only shows more.
    if (verb := verb_in(words)) and not words[-1].startswith(("filter", "facet")):
        if verb >= (Verb.PLAIN if logged_in else Verb.CLEAR):
            return True
        is_change = changes_record(words[0]) or (logged_in and verb is Verb.WEAK)
        is_bare = words[1:] in ((), ("id",))
        if is_change and is_bare and (_RECORD.fullmatch(value) or value.lower() in _VOTES):
            return True
    is_route = "/" in value if lower == "q" else value.startswith("Special:") or not _NO_ROUTE.search(lower)
    return is_route and " " not in value and _path_acts(_names(value), query, logged_in)


@lru_cache(maxsize=10_000)
def _verb_in_name(name: str) -> Verb:
    return verb_in(words_of(name))


def _may_act(name: str) -> bool:
    return not name.isdigit() and bool(_verb_in_name(name) or "addto" in name.lower() or name in STATES)


def _path_acts(names: list[str], query: _Query, logged_in: bool) -> bool:
    suspects = [place for place, name in enumerate(names) if _may_act(name)]
    return bool(suspects) and any(_name_acts(names, place, query, logged_in) for place in suspects)


def _name_acts(names: list[str], place: int, query: _Query, logged_in: bool) -> bool:
    words, is_last = words_of(names[place]), place == len(names) - 1
    before = names[place - 1].lower() if place else ""
    is_cart = is_cart_command((before, *words) if len(words) == 1 else words) and len(words) <= 3
    if is_cart and (logged_in or query or not is_last or place <= 1):
        return True
    segment = _Segment(
        name=names[place],
        parents=names[:place],
        is_last=is_last,
        after_record=bool(_RECORD.fullmatch(before)),
        before_record=_names_record(query) if is_last else bool(_RECORD.fullmatch(names[place + 1])),
    )
    return _acts_for_anyone(segment) or (logged_in and _acts_behind_login(segment))


def _acts_for_anyone(segment: _Segment) -> bool:
    """/posts/7/close and /delete_post/7 do, but not /questions/7/delete or /blog/7/delete-a-branch."""
    words, verb = words_of(segment.name), _verb_in_name(segment.name)
    if not (verb and (segment.after_record or segment.before_record)) or segment.is_topic:
        return False
    if len(words) > 1:
        is_function = segment.is_identifier and changes_record(words[0])
        has_object = verb_of(words[0]) >= Verb.WEAK and (words[-1] in OBJECTS or changes_record(words[-1]))
        return is_function or has_object or (verb is Verb.CLEAR and segment.before_record)
    if segment.is_last and segment.after_record:
        return verb >= Verb.WEAK
    if words == ("vote",) and segment.after_record:  # /polls/7/vote/2, but not /congress/118/vote/45
        return segment.collection.removesuffix("s") in OBJECTS
    return verb is Verb.CLEAR or (segment.before_record and changes_record(words[0]))


def _acts_behind_login(segment: _Segment) -> bool:
    words, verb = words_of(segment.name), _verb_in_name(segment.name)
    if verb >= Verb.PLAIN:
        return True
    # Frameworks route an action as /collection/record/verb, and the record may go by a name: /job/site/build.
    collection = segment.collection
    is_named = (_PLURAL.fullmatch(collection) or collection in _COLLECTIONS) and not segment.is_topic
    ends_route = segment.is_last and bool(collection and (segment.after_record or is_named))
    if len(words) > 1:
        if ends_route and segment.is_identifier and verb_of(words[0]):
            return True
        return verb_of(words[0]) is Verb.WEAK and (segment.before_record or words[-1] in OBJECTS)
    if verb is not Verb.WEAK:
        return ends_route
    is_after_object = bool(segment.parents) and segment.parents[-1].lower() in OBJECTS
    is_reflexive = segment.is_last and (words[0] in REFLEXIVE or is_after_object)
    return segment.after_record or segment.before_record or ends_route or is_reflexive
