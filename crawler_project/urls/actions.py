"""Links that act: a request for one changes something on the site. These are the signs in a URL."""

import re
from enum import StrEnum
from functools import lru_cache
from urllib.parse import unquote_plus

from crawler_project.urls.secrets import looks_random


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


#: Verbs that name an action wherever they stand.
PLAIN_VERBS = _set(
    "delete del remove destroy erase trash untrash purge wipe rollback revert undelete logout logoff signout"
    " signoff unsubscribe activate deactivate uninstall unpublish approve unapprove disapprove reject revoke"
    " unban unblock unlock upvote downvote unwatch unfollow unlike unspam toggle dismiss impersonate"
    " abmelden loeschen löschen entfernen supprimer deconnexion déconnexion eliminar borrar excluir elimina"
    " verwijderen uitloggen"
)
#: Verbs that are also the names of pages, as /docs/install is. They need a record to act on.
_OTHER_VERBS = _set(
    "accept add apply archive assign ban block book buy cancel clear clone close complete confirm copy"
    " decline disable duplicate empty enable favorite favourite flag flush follow hide import install invite"
    " join kick kill leave like lock mark merge move mute pay pin publish rate rebuild rename reopen resend"
    " reset restart restore retry run save send set shutdown spam star start stop submit subscribe suspend"
    " switch sync undo update upgrade vote watch"
)
#: Of those, the ones that name a page even beside a number: /archive/12, /book/7, ?mode=archive.
_NOUNS = _set("archive block book copy flag import install run set star start update watch")
_VERBS = PLAIN_VERBS | _OTHER_VERBS
#: Verbs that act on the user or the last page, so that a path needs no record: /users/ada/follow.
_REFLEXIVE_VERBS = _set(
    "ban cancel clear disable enable follow leave like publish reset restart subscribe vote"
)
_CARTS = _set("cart basket bag wishlist compare warenkorb panier carrito")
_CART_VERBS = _set("add addto remove delete clear empty update change")
#: Parameters whose value says what to do.
_COMMANDS = _set("a act action aktion cmd command do event func method mode op operation sa task veaction")
_ADMIN = _set("adm admin administration administrator backend backoffice cpanel")
_EDITOR = _set("compose create customize edit editor")

_ONE_TIME_TOKEN = re.compile(
    r"nonce|[cx]srf|^_token$|(authenticity|security|verification|form|sec)_?token|sesskey|form_?(key|hash)"
)
_ANY_TOKEN = re.compile(r"(?<!page)(?<!next)(?<!continuation)(?<!access)token$|^hash$")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+")
_TWO_WORD_VERB = re.compile(r"(?<![a-z])(log|sign)[-_ +.](out|off)(?![a-z])", re.IGNORECASE)
_RUN_TOGETHER = re.compile(r"(delete|remove|trash|approve|unapprove|spam|mark|addto|logout|edit)([a-z]{3,})")
_RECORD = re.compile(r"\d+|[\da-f]{8}[\da-f-]{8,}", re.IGNORECASE)
_PAGING = re.compile(r"paged?|offset|limit|start|v|version", re.IGNORECASE)
_DATE = re.compile(r"/(?:19|20)\d\d(?:/\d\d?){0,2}(?=/)")
_SCRIPT = re.compile(r"\.(php\d?|aspx?|jsp|cgi|pl|cfm|do|action|json)$", re.IGNORECASE)
_STATIC = re.compile(
    r"\.(css|m?js|map|png|gif|jpe?g|svg|ico|webp|avif|woff2?|ttf|pdf|mp[34])$", re.IGNORECASE
)
#: A name with more words is a title, as in /blog/how-to-sign-off-an-email.
_MOST_WORDS = 3


class Area(StrEnum):
    """Parts of a site where even looking leaves traces, such as a lock on a post or a new draft."""

    ADMIN = "admin"
    EDITOR = "editor"


@lru_cache(maxsize=10_000)
def words_of(name: str) -> tuple[str, ...]:
    """The lower-case words of `deleteUser`, `delete-user`, `deleteuser` or "Delete user"."""
    found: list[str] = []
    for word in map(str.lower, _WORD.findall(_TWO_WORD_VERB.sub(r"\1\2", name))):
        joined = _RUN_TOGETHER.fullmatch(word)
        is_compound = joined and not joined[2].startswith(("et", "ing", "ion", "or", "down", "up", "mer"))
        found += joined.groups() if joined and is_compound else [word]
    return tuple(found)


def acts(url: str, *, logged_in: bool) -> bool:
    """Without a login only clear signs count: /api/users/delete is then a page of a manual."""
    path, query = _split(url)
    if _STATIC.search(path):
        return False
    if any(_parameter_acts(name, value, logged_in) for name, value in query):
        return True
    names = _names(path)
    suspects = [place for place, name in enumerate(names) if _is_command(name)]
    return any(_name_acts(names, place, query, logged_in) for place in suspects)


def areas(url: str) -> set[Area]:
    path, query = _split(url)
    if _STATIC.search(path):
        return set()
    names = [words_of(name) for name in _names(path)]
    commands = [words_of(value) for name, value in query if name.lower() in _COMMANDS]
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


def _split(url: str) -> tuple[str, list[tuple[str, str]]]:
    address, _, query = url.partition("?")
    pairs = [unquote_plus(pair).partition("=")[::2] for pair in re.split("[&;]", query)] if query else []
    path = "/" + "".join(address.split("/", 3)[3:])
    # Many applications keep the path in a parameter: ?route=checkout/cart/add, ?title=Special:UserLogout.
    routes = [value for name, value in pairs if name in ("r", "route") or value.startswith("Special:")]
    return "/".join([path, *routes]), pairs


def _names(path: str) -> list[str]:
    segments = _DATE.sub("", unquote_plus(path) if "%" in path else path).split("/")
    return [_SCRIPT.sub("", name) if "." in name else name for name in segments if name]


def _names_record(query: list[tuple[str, str]]) -> bool:
    pairs = [(name.lower(), value) for name, value in query if not _PAGING.fullmatch(name)]
    return any(name.endswith("id") or _RECORD.fullmatch(value) for name, value in pairs)


def _is_cart_command(words: tuple[str, ...]) -> bool:
    return not _CARTS.isdisjoint(words) and not _CART_VERBS.isdisjoint(words)


def _parameter_acts(name: str, value: str, logged_in: bool) -> bool:
    words, lower = words_of(name), name.lower()
    if not words or value.lower() in ("0", "false", "no"):
        return False
    if _ONE_TIME_TOKEN.search(lower) or _is_cart_command(words):
        return True
    if logged_in and _ANY_TOKEN.search("".join(words)) and looks_random(value):
        return True
    if lower in _COMMANDS or words[-1] == "action":
        told = words_of(value)
        verbs = _VERBS if logged_in or lower in ("action", "do") else _VERBS - _NOUNS
        return len(told) <= _MOST_WORDS + 1 and (
            not (verbs - {"archive"}).isdisjoint(told) or _is_cart_command(told)
        )
    # ?delete=7. With "remove_filter" a listing only shows more.
    verbs = PLAIN_VERBS | {"vote"} | (_REFLEXIVE_VERBS | {"mark"} if logged_in else set())
    return words[0] in verbs and len(words) <= 2 and not words[-1].startswith(("filter", "facet"))


@lru_cache(maxsize=10_000)
def _is_command(name: str) -> bool:
    """Is this part of a path short, with a verb at one end?"""
    words = words_of(name)
    return 0 < len(words) <= _MOST_WORDS and not (_VERBS | _CART_VERBS).isdisjoint((words[0], words[-1]))


def _name_acts(names: list[str], place: int, query: list[tuple[str, str]], logged_in: bool) -> bool:
    words, is_last = words_of(names[place]), place == len(names) - 1
    before = words_of(names[place - 1]) if place else ()
    if _is_cart_command(before[-1:] + words) and (logged_in or query or not is_last or place <= 1):
        return True
    neighbours = names[max(place - 1, 0) : place + 2]
    on_record = any(map(_RECORD.fullmatch, neighbours)) or (is_last and _names_record(query))
    if len(words) > 1 and not logged_in:
        # delete_user.php?id=7, but not /7/delete-a-branch.
        return is_last and _names_record(query) and words[0] in PLAIN_VERBS
    if not PLAIN_VERBS.isdisjoint((words[0], words[-1])):
        return logged_in or on_record
    if not logged_in:
        return on_record and words[0] in ("vote", "like", "subscribe")
    if len(words) > 1:
        return words[0] == "mark" and words[-1] in ("read", "unread", "done")
    if words[0] in _NOUNS:
        return is_last and place > 1 and bool(_RECORD.fullmatch(names[place - 1]))
    return on_record or (is_last and words[0] in _REFLEXIVE_VERBS)
