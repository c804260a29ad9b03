"""The words by which a link says that it acts."""

import re
from enum import IntEnum
from functools import lru_cache


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Verb(IntEnum):
    """How surely a word names an action."""

    NONE = 0
    #: Also the name of a page, even beside a number: /archive/12, /book/7.
    NOUN = 1
    #: It needs something to act on: /orders/7/cancel, but not /docs/install.
    WEAK = 2
    #: It needs nothing behind a login, but is a harmless word elsewhere: /logout, /tag/trash.
    PLAIN = 3
    #: Beside a record it acts for anyone.
    CLEAR = 4


_WORDS = {
    Verb.NOUN: "archive block book bookmark boost build change claim copy deploy flag import install run set"
    " ship star start trigger update watch",
    Verb.WEAK: "abort accept acknowledge add apply assign attend ban bump buy cancel clear clone close"
    " complete confirm decline decrement deny disable dislike done drop duplicate empty enable end enrol"
    " enroll execute favorite favourite finish flush follow hide ignore increment invite join kick kill"
    " leave like lock make mark merge move mute pause pay pin promote publish rate reboot rebuild redeem"
    " redeploy refund regenerate reindex reload rename renew reopen reorder repost rerun resend reset"
    " resolve restart restore retry save send shutdown snooze spam stop submit subscribe suspend switch"
    " sync terminate turn undo upgrade vote withdraw",
    Verb.PLAIN: "activate del discard disconnect dismiss endsession exit impersonate logoff logout reject"
    " revoke rm signoff signout slo toggle trash truncate unlink wipe abmelden ausloggen"
    " cerrar deconnexion déconnexion sair salir uitloggen wyloguj",
    Verb.CLEAR: "approve deactivate delete destroy disapprove downvote erase purge remove revert rollback"
    " unsubscribe upvote borrar elimina eliminar entfernen excluir loeschen löschen supprimer"
    " usun verwijderen",
}
_VERBS = {word: verb for verb, words in _WORDS.items() for word in words.split()}
#: Weak verbs that act on the user or the last page, so that they need no record: /users/ada/follow.
REFLEXIVE = _set("ban cancel clear disable enable follow leave like publish reset restart subscribe vote")
#: What a weak verb acts on in a name such as /clear-cache.
OBJECTS = _set(
    "account admin all cache comment item key off on order password poll post read session"
    " subscription task todo unread user"
)
#: What a record can be marked as: /messages/7/read. Anywhere else, these name a page or a list.
STATES = _set("read seen unread unseen")
#: Verbs that change a record, and that no site uses for a kind of page (/stop/7) or a filter (?make=7).
_CHANGING = _set(
    "accept activate cancel complete decline decrement del disable discard dislike dismiss done enable"
    " favorite favourite finish follow increment like mute publish reject reopen revoke subscribe suspend"
    " toggle vote"
)
_CARTS = _set("basket cart panier carrito warenkorb wishlist")
_CART_VERBS = _set("add addto change clear delete empty remove update")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+")
_TWO_WORD_VERB = re.compile(r"(?<![a-z])((?i:log|sign))[-_ +.]?((?i:out|off))(?![a-z])")
_RUN_TOGETHER = re.compile(
    r"(delete|remove|trash|approve|unapprove|spam|mark|addto|logout|edit|del(?=id$))"
    r"(?!et|ing|ion|or|down|up|mer|[drs]$|ers?$)([a-z]{2,})"
)
_FILLERS = re.compile(r"^move to |\b(?:this|my|me|from|selected) ", re.IGNORECASE)
#: A name with more words is a title, as in /blog/how-to-sign-off-an-email.
_MOST_WORDS = 3


@lru_cache(maxsize=10_000)
def words_of(name: str) -> tuple[str, ...]:
    """The lower-case words of `deleteUser`, `delete-user`, `deleteuser` or "Delete user"."""
    found: list[str] = []
    for word in _WORD.findall(_TWO_WORD_VERB.sub(lambda verb: f" {(verb[1] + verb[2]).lower()} ", name)):
        joined = _RUN_TOGETHER.fullmatch(word.lower())
        found += joined.groups() if joined else [word.lower()]
    return tuple(word for word in found if word != "as")


def verb_of(word: str) -> Verb:
    if word not in _VERBS and word.startswith("un") and word[2:] in _VERBS:
        return max(_VERBS[word[2:]], Verb.PLAIN)  # No page is called "unpin".
    return _VERBS.get(word, Verb.NONE)


def verb_in(words: tuple[str, ...]) -> Verb:
    """The surest verb at either end of a short name."""
    return max(verb_of(words[0]), verb_of(words[-1])) if 0 < len(words) <= _MOST_WORDS else Verb.NONE


def changes_record(word: str) -> bool:
    """Does this word act on a record that follows it, with or without a login?"""
    verb = verb_of(word)
    return verb is Verb.CLEAR or word in _CHANGING or (word.startswith("un") and verb is Verb.PLAIN)


def is_cart_command(words: tuple[str, ...]) -> bool:
    return not _CARTS.isdisjoint(words) and not _CART_VERBS.isdisjoint(words)


def is_order(label: str) -> bool:
    """Does a link with this label tell the site to do something? "Delete this post" does."""
    words = words_of(_FILLERS.sub("", label))
    if not 0 < len(words) <= 2 or words[-1].startswith("filter"):
        return False
    verb = verb_of(words[0])
    return verb >= Verb.PLAIN or (verb is Verb.WEAK and words[-1] in OBJECTS)
